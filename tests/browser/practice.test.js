// The practice options, the shortcuts and the mixer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findPeakAmplitude, readStreamAudio } from "./audio-analysis.js";
import {
  assertAccessible,
  captureApiError,
  clickButton,
  createShortChart,
  openPage,
  scheduleLick,
  setPanelFields,
} from "./harness.js";
import { readTake } from "./midi-files.js";
import { waitForBeat, waitForNotice, waitForStatus } from "./waits.js";

const CONTROL_CHANGE = 0xb0;
const SOFT_PEDAL_CONTROLLER = 67;

/** Runs in the page. Clicks Tap four times, with event timestamps `intervalMs` apart. */
function dispatchTaps(intervalMs) {
  for (let tapIndex = 0; tapIndex < 4; tapIndex++) {
    const event = new MouseEvent("click");
    Object.defineProperty(event, "timeStamp", { value: 9000 + intervalMs * tapIndex });
    document.getElementById("tap-tempo").dispatchEvent(event);
  }
}

/** Returns the peak amplitude of the last half second of the stream. */
async function measureRecentPeak(page) {
  const { samples, sampleRate } = await readStreamAudio(page);
  return findPeakAmplitude(samples.subarray(-sampleRate / 2));
}

test("a loop ramps and modulates each chorus, BoB goes first, and the tune ends after two choruses", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await page.locator('#chart [data-bar="3"]').click();
  await page.locator('#chart .selected[data-bar="6"]').click();
  await page.getByRole("button", { name: "Stop looping bars 3–6" }).waitFor();
  await page.getByLabel("Tempo").fill("300");
  await setPanelFields(page, "Practice", {
    Band: "Bossa",
    "Goes first": "BoB",
    Ramp: "By 20",
    "Speed at which it stops": 315,
    "New key": "Up a fourth",
    Ending: "After 2 choruses",
  });
  await assertAccessible(page);
  await scheduleLick(page, { barCount: 1, startBeat: 16 });
  await clickButton(page, "Start");
  await waitForStatus(page, "BoB’s turn Chorus 1, bar 3");
  await waitForStatus(page, "Your turn Chorus 2, bar 3 · The end in 4 bars");
  assert.deepEqual(await page.locator("#chart span").allTextContents(), ["Fm7", "Bb7", "Fm7", "C7#9"]);
  assert.match(await page.locator("#tune-summary").innerText(), /bossa/);
  assert.equal(await page.getByLabel("Tempo").inputValue(), "315");
  await waitForNotice(page, "Saved");
  await waitForStatus(page, "Ready");

  const { tempos, tracks } = readTake(dataDirectory);
  assert.deepEqual(tempos, [300, 315]);
  assert.ok(tracks.BoB.length > 0);
  assert.ok(tracks.BoB.every(({ beat }) => beat < 16));
  assert.ok(tracks.Piano.at(-1).beat > 31, "the band must play a final chord");
  assert.equal(await page.getByLabel("Tempo").inputValue(), "300");
  assert.deepEqual(pageErrors, []);
});

test("an invalid loop shows an error, which is dismissed when the loop is corrected", async (context) => {
  const { page, pageErrors } = await openPage(context, createShortChart());
  await setPanelFields(page, "Practice", { "Loop bars": 5 });
  const error = await captureApiError(page, () => setPanelFields(page, "Practice", { "Last bar": 2 }));
  assert.equal(error.code, "invalidPracticeOptions");
  await waitForNotice(page, error.message);
  await setPanelFields(page, "Practice", { "Last bar": 5 });
  await page.getByRole("button", { name: "Stop looping bar 5" }).waitFor();
  assert.equal(await page.locator("#notice").innerText(), "");
  assert.deepEqual(pageErrors, []);
});

test("taps set the tempo, the soft pedal starts free trading, and shortcuts end, start and stop", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await page.evaluate(dispatchTaps, 240);
  assert.equal(await page.getByLabel("Tempo").inputValue(), "250");
  await page.locator("#turn-length").selectOption("Freely");
  await scheduleLick(page, { barCount: 3 });
  // The click satisfies the autoplay policy, which a MIDI message cannot.
  await page.locator("#status").click();
  for (const value of [70, 100, 127, 0]) {
    await page.evaluate(
      (bytes) => window.mockMidi.sendInput(bytes),
      [CONTROL_CHANGE, SOFT_PEDAL_CONTROLLER, value],
    );
  }
  await waitForStatus(page, "BoB answers when you stop");
  await waitForStatus(page, "BoB’s turn");
  await page.keyboard.press("n");
  await waitForNotice(page, "Saved");

  const { Player: callNotes, BoB: answerNotes, Bass: bassNotes } = readTake(dataDirectory).tracks;
  assert.ok(answerNotes.length >= 3, `the answer has ${answerNotes.length} notes`);
  assert.ok(answerNotes[0].beat > callNotes.at(-1).beat + 1.5);
  assert.ok(answerNotes[0].beat < 20);
  assert.ok(Math.abs(bassNotes.at(-1).beat - 24) < 1, "the tune must end with the chorus");

  await waitForStatus(page, "Ready");
  await page.keyboard.press("PageDown");
  await waitForStatus(page, "Count-in");
  await page.keyboard.press("PageDown");
  await waitForStatus(page, "Ready");
  assert.deepEqual(pageErrors, []);
});

test("the mixer mutes the band during a jam, and an instrument selects its range", async (context) => {
  const { page, pageErrors } = await openPage(context, createShortChart());
  await page.locator("#turn-length").selectOption("Freely");
  await setPanelFields(page, "Sound", { "BoB plays": "Tenor saxophone" });
  await assertAccessible(page);
  await clickButton(page, "Start");
  await waitForStatus(page, "bar 2");
  const unmutedPeak = await measureRecentPeak(page);
  await setPanelFields(page, "Sound", { Bass: 0, Piano: 0, Drums: 0 });
  await waitForBeat(page, 12);
  const mutedPeak = await measureRecentPeak(page);
  assert.ok(unmutedPeak > 0.05, `the peak before muting is ${unmutedPeak}`);
  assert.ok(mutedPeak < unmutedPeak / 20, `the peak after muting is ${mutedPeak}`);
  assert.equal(await page.locator("#range option:checked").textContent(), "Tenor saxophone");
  assert.deepEqual(pageErrors, []);
});
