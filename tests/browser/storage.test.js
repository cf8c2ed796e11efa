// Compatibility with the Web Storage content of release 0.2.1. The literals here must never change.

import assert from "node:assert/strict";
import { test } from "node:test";
import { clickButton, openPage, setPanelFields } from "./harness.js";
import { installSilentMicrophone } from "./page-mocks.js";
import { waitForNotice } from "./waits.js";

/** What release 0.2.1 writes to `localStorage` for the choices in `EXPECTED_OPTIONS` and the tune "bossa". */
const RELEASE_SETTINGS = {
  tune: "bossa",
  turn: "chorus",
  "written-for": "eb",
  instrument: "tenor",
  range: "37,68",
  "midi-out": "Synth",
  "midi-parts": "band",
};
/** The text of the selected option of each menu, by its CSS selector. */
const EXPECTED_OPTIONS = {
  "#turn-length": "Choruses",
  "#written-for": "E♭: alto sax",
  "#instrument": "Tenor saxophone",
  "#range": "Baritone saxophone",
  "#midi-out": "Synth",
  "#midi-parts": "BoB and the band",
};
/** Every value that release 0.2.1 can store for a menu with fixed options, by the menu's CSS selector. */
const RELEASE_OPTION_VALUES = {
  "#turn-length": ["1", "2", "4", "8", "chorus", "free"],
  "#written-for": ["concert", "bb", "tenor", "eb", "baritone", "bass"],
  "#instrument": ["alto", "tenor", "trumpet", "trombone", "vibraphone", "guitar", "piano"],
  "#range": "49,80 44,75 56,87 37,68 54,82 43,72 50,86 60,93 53,89 45,81 53,91".split(" "),
  "#midi-parts": ["bob", "band"],
};

test("the release's stored settings and microphone latency are restored", async (context) => {
  const { page, pageErrors } = await openPage(context, {
    storedItems: { ...RELEASE_SETTINGS, "latency of USB Audio": "0.75" },
    initScripts: [installSilentMicrophone],
  });
  await page.getByText("MIDI: Mock keyboard").waitFor();
  assert.match(await page.locator("#tune-title").innerText(), /bossa/i);
  for (const [selector, expectedText] of Object.entries(EXPECTED_OPTIONS)) {
    assert.equal(await page.locator(`${selector} option:checked`).textContent(), expectedText);
  }
  for (const [selector, releaseValues] of Object.entries(RELEASE_OPTION_VALUES)) {
    const values = await page
      .locator(selector)
      .evaluate((select) => [...select.options].map(({ value }) => value));
    const missingValues = releaseValues.filter((value) => !values.includes(value));
    assert.deepEqual(missingValues, [], selector);
  }

  // With no output latency, the displayed round trip equals the stored input latency.
  await page.evaluate(() => {
    Object.defineProperties(window.probe.audioContext, {
      baseLatency: { value: 0 },
      outputLatency: { value: 0 },
    });
  });
  await clickButton(page, "Use microphone");
  await page.getByText("Latency 750 ms, measured").waitFor();
  assert.deepEqual(pageErrors, []);
});

test("settings are stored with the release's keys and values", async (context) => {
  const { page, pageErrors } = await openPage(context);
  await page.locator("#choose-tune").click();
  await page.locator("#tune-list button", { hasText: /bossa/i }).first().click();
  await page.locator("#tunes").waitFor({ state: "hidden" });
  await page.locator("#turn-length").selectOption("Choruses");
  await page.getByLabel("I read").selectOption("E♭: alto sax");
  await setPanelFields(page, "Sound", {
    "BoB plays": "Tenor saxophone",
    "MIDI out": "Synth",
    Send: "BoB and the band",
  });
  await setPanelFields(page, "How BoB answers", { Range: "Baritone saxophone" });
  assert.deepEqual(await page.evaluate(() => ({ ...localStorage })), RELEASE_SETTINGS);
  assert.deepEqual(pageErrors, []);
});

test("the release's session storage reports an interrupted jam and resumes a study", async (context) => {
  const { page, pageErrors } = await openPage(context);
  await page.evaluate(() => sessionStorage.setItem("cut off", "yes"));
  await page.reload();
  await waitForNotice(page, "the page was reloaded");

  const activeListenerJson = '{"id":"mode-7","listener":"Ada"}';
  await page.evaluate(async (json) => {
    const { sendRequest } = await import("./api.js");
    await sendRequest("createStudy", { kind: "mode", playerId: "examples", otherPlayerId: null, seed: "7" });
    sessionStorage.setItem("listening", json);
    location.hash = "listen/mode-7";
  }, activeListenerJson);
  await page.locator("#trial-summary", { hasText: "Ada" }).waitFor();
  assert.deepEqual(await page.evaluate(() => ({ ...sessionStorage })), { listening: activeListenerJson });
  assert.deepEqual(pageErrors, []);
});
