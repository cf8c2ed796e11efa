// The Play view's live notation, cursor and transposition.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  clickButton,
  createShortChart,
  LICK_PITCHES,
  openPage,
  scheduleLick,
} from "./harness.js";
import { listPitches, readTake } from "./midi-files.js";
import { waitForBeat, waitForNotice, waitForStatus } from "./waits.js";

/** The first chord of the short chart, as written for each transposition. */
const FIRST_CHORDS = { bb: "Dm7", bass: "Cm7", eb: "Am7" };

function countNoteheads(row) {
  return row.locator(".notehead").count();
}

/** Waits until the cursor in the lower row is between two fractions of the width of the bar `barNumber`. */
function waitForCursor(page, barNumber, minFraction, maxFraction) {
  return page.waitForFunction(
    ({ barNumber, minFraction, maxFraction }) => {
      const row = document.querySelector("#staves > :last-child .current");
      const barBounds = row?.querySelector(`[data-bar="${barNumber}"]`)?.getBoundingClientRect();
      if (!barBounds) return false;
      const fraction =
        (row.querySelector(".cursor").getBoundingClientRect().x - barBounds.left) / barBounds.width;
      return fraction > minFraction && fraction < maxFraction;
    },
    { barNumber, minFraction, maxFraction },
  );
}

/** Waits until the progress indicator covers more than half of the chart's current bar. */
function waitForHalfBarProgress(page) {
  return page.waitForFunction(() => {
    const { transform } = getComputedStyle(document.querySelector("#chart [aria-current]"), "::after");
    return new DOMMatrix(transform).a > 0.5;
  });
}

test("with default settings, the call and the answer are notated as they are played, under a cursor", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context);
  const callRow = page.locator("#staves .staff").nth(0);
  const answerRow = page.locator("#staves .staff").nth(1);
  await assertAccessible(page);
  await scheduleLick(page, { barCount: 4 });
  await clickButton(page, "Start");
  await waitForStatus(page, "Your turn");
  await waitForStatus(page, "bar 5");
  await waitForCursor(page, 5, 0, 0.5);
  const initialNoteheadCount = await countNoteheads(answerRow);

  await waitForBeat(page, 18.5);
  await waitForHalfBarProgress(page);
  await waitForBeat(page, 27);
  await waitForCursor(page, 7, 0.5, 1);
  await waitForStatus(page, "bar 8");
  await waitForCursor(page, 8, 0, 0.5);
  assert.ok((await countNoteheads(answerRow)) > initialNoteheadCount);

  const callNoteheadCount = await countNoteheads(callRow);
  assert.ok(
    callNoteheadCount >= 16 && callNoteheadCount <= 20,
    `the call has ${callNoteheadCount} noteheads`,
  );
  assert.equal(await callRow.locator("b").first().innerText(), "You");
  assert.equal(await answerRow.locator("b").first().innerText(), "BoB");
  const fillColours = await callRow
    .locator(".notehead")
    .evaluateAll((noteheads) => noteheads.map((notehead) => getComputedStyle(notehead).fill));
  assert.ok(new Set(fillColours).size >= 2, "chord tones and other notes must differ in colour");
  await assertAccessible(page);
  await clickButton(page, "Stop");
  await waitForNotice(page, "Saved");
  assert.equal(readTake(dataDirectory).tracks.Player.length, 16);
  assert.deepEqual(pageErrors, []);
});

test("a transposition changes the chart and notation but not the sound, and persists across a reload", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  const firstRow = page.locator("#staves svg").first();
  const distinctMarkup = new Set([await firstRow.innerHTML()]);
  for (const [transposition, expectedChord] of Object.entries(FIRST_CHORDS)) {
    await page.getByLabel("I read").selectOption(transposition);
    await page.locator("#chart span", { hasText: expectedChord }).first().waitFor();
    distinctMarkup.add(await firstRow.innerHTML());
  }
  assert.equal(distinctMarkup.size, 4);

  await page.reload();
  await scheduleLick(page, { barCount: 1 });
  await clickButton(page, "Start");
  await waitForStatus(page, "Your turn");
  const chords = await page.locator("#chart span").allTextContents();
  assert.deepEqual(chords, ["Am7", "D7", "Am7", "D7", "Am7", "E7#9"]);
  await waitForBeat(page, 3.8);
  await clickButton(page, "Stop");
  await waitForNotice(page, "Saved");
  const { tracks } = readTake(dataDirectory);
  assert.deepEqual(listPitches(tracks.Player), LICK_PITCHES.slice(0, 4));
  assert.equal(tracks.Bass[0].pitch % 12, 0, "the bass must start on a concert C");
  assert.deepEqual(pageErrors, []);
});
