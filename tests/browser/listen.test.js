// The Listen view.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible, captureApiError, captureDownload, clickButton, openPage } from "./harness.js";
import { waitForNotice } from "./waits.js";

/** It would be a formula in a spreadsheet and markup in HTML, so it tests the escaping of both. */
const LISTENER_NAME = "=1+1 <i>Ada</i>";

/**
 * Runs in the page. Records in `window.clipStarts` each clip's label, and whether answering is enabled, as it
 * starts.
 */
function recordClipStarts() {
  window.clipStarts = [];
  const observer = new MutationObserver(() => {
    const label = document.querySelector("#clip-buttons [aria-current]")?.textContent;
    const canAnswer = document.querySelector("#answer-buttons button:enabled") !== null;
    if (label) window.clipStarts.push({ label, canAnswer });
  });
  observer.observe(document.getElementById("clip-buttons"), {
    subtree: true,
    attributeFilter: ["aria-current"],
  });
}

async function pressFirstAnswerKey(page) {
  await page.locator("#answer-buttons button:enabled").first().waitFor();
  await page.keyboard.press("1");
}

test("a study is created, practised, resumed after a reload, scored and exported", async (context) => {
  const { page, pageErrors } = await openPage(context);
  await page.getByRole("link", { name: "Listen" }).click();
  await page.getByLabel("Seed").fill("7");
  await page.getByLabel("Soloist or BoB").check();
  await page.locator("#study-player").selectOption("examples/First steps");
  const error = await captureApiError(page, () => clickButton(page, "Make the test"));
  assert.equal(error.code, "insufficientMaterial");
  assert.match(error.message, /First steps/);
  await waitForNotice(page, error.message);
  await assertAccessible(page);
  await page.getByRole("radio", { name: "Same or different playing mode" }).check();
  await page.locator("#study-player").selectOption("examples");
  await clickButton(page, "Make the test");

  await page.evaluate(recordClipStarts);
  await page.getByLabel("Listener’s name").fill(LISTENER_NAME);
  await page.keyboard.press("Enter");
  await pressFirstAnswerKey(page);
  assert.deepEqual(await page.evaluate(() => window.clipStarts), [
    { label: "First", canAnswer: false },
    { label: "Second", canAnswer: false },
  ]);
  await page.locator("#feedback", { hasText: "the answer is" }).waitFor();
  await assertAccessible(page);

  // Every trial but the last is answered through the API, which skips the playback.
  await page.evaluate(async (listenerName) => {
    const { sendRequest } = await import("./api.js");
    for (let trialIndex = 1; trialIndex < 26; trialIndex++) {
      await sendRequest("submitAnswer", { studyId: "mode-7", listenerName, trialIndex, answer: 0 });
    }
  }, LISTENER_NAME);
  await page.reload();
  await page.getByRole("heading", { name: "Trial 25 of 25" }).waitFor();
  await pressFirstAnswerKey(page);
  await page.getByRole("row", { name: `${LISTENER_NAME} 13 of 13 0 of 12 13 of 25` }).waitFor();
  await page.getByRole("row", { name: "All 25 0.52 0.31–0.72 0.500 Exact binomial" }).waitFor();
  await assertAccessible(page);

  const csvPath = await captureDownload(page, () => clickButton(page, "Export CSV"));
  const csvRows = readFileSync(csvPath, "utf8").split("\n");
  assert.equal(csvRows.filter((row) => row.startsWith(`'${LISTENER_NAME},mode,`)).length, 25);
  assert.deepEqual(pageErrors, []);
});
