// The Review and Progress views.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { computeMatchRate, findOnsetSeconds, hasPitch, readStreamAudio } from "./audio-analysis.js";
import {
  assertAccessible,
  captureDownload,
  clickButton,
  createShortChart,
  LICK_PITCHES,
  openPage,
  scheduleLick,
  SHORT_CHART_TEMPO,
} from "./harness.js";
import { listPitches, readTake, readTracks } from "./midi-files.js";
import { waitForElement, waitForNotice, waitForStatus, waitForStreamTime } from "./waits.js";

const HALF_SPEED_SECONDS_PER_BEAT = (2 * 60) / SHORT_CHART_TEMPO;
/** A pattern that the file of each export format must match. */
const EXPORT_PATTERNS = { wav: /^RIFF/, musicxml: /<pitch>/, html: /^<!doctype[^]*<svg/i, svg: /<svg/ };

/** Exports the selected bars in `format`, and returns the path of the downloaded file. */
function exportSelection(page, format) {
  return captureDownload(page, () => page.getByLabel("Export").selectOption(format));
}

test("a take is listed, learned from, looped at half speed, exported, saved as a lick and reported", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await scheduleLick(page, { barCount: 4 });
  await clickButton(page, "Start");
  await waitForStatus(page, "Your turn");
  await waitForStatus(page, "bar 6");
  await clickButton(page, "Stop");
  await waitForStatus(page, "Ready");
  await page.getByRole("link", { name: "Review this take" }).click();
  await page.locator('#score [data-turn="bob"]').first().waitFor();
  assert.match(await page.locator("#takes").innerText(), /Vamp\s+.*\d:\d\d.* · 6 bars/);
  await assertAccessible(page);

  await clickButton(page, "Teach BoB");
  await waitForNotice(page, "BoB now knows 4 bars");

  // The first click sets the start of the range, and the second its end.
  await page.locator('#score [data-bar="2"]').click({ clickCount: 2 });
  await page.locator("#speed").selectOption("50%");
  await page.getByLabel("Loop", { exact: true }).check();
  await page.keyboard.press("Space");
  await waitForElement(page, "#score .current");
  await waitForStreamTime(page, 6);
  const audio = await readStreamAudio(page);
  await page.keyboard.press("Space");
  const barNotes = readTake(dataDirectory).tracks.Player.filter(({ beat }) => beat >= 3.85 && beat < 7.85);
  const barPitches = listPitches(barNotes);
  assert.deepEqual(barPitches, LICK_PITCHES.slice(4));
  const onsetSeconds = findOnsetSeconds(audio);
  const detectionRate = computeMatchRate([...barPitches, ...barPitches], (pitch, beat) =>
    hasPitch(audio, onsetSeconds + beat * HALF_SPEED_SECONDS_PER_BEAT + 0.03, pitch, 0.03),
  );
  assert.ok(
    detectionRate >= 0.75,
    `two repetitions at half speed contain ${detectionRate} of the bar's notes`,
  );

  assert.deepEqual(listPitches(readTracks(await exportSelection(page, "mid")).Player), barPitches);
  for (const [format, pattern] of Object.entries(EXPORT_PATTERNS)) {
    assert.match(readFileSync(await exportSelection(page, format), "latin1"), pattern);
  }

  const lickTitle = "../a <i>sad</i> one";
  await page.getByLabel("Lick’s name").pressSequentially(lickTitle);
  await clickButton(page, "Save lick");
  await page.locator("#licks button").click();
  await page.locator("#take-title", { hasText: lickTitle }).waitFor();
  const [lickFileName] = readdirSync(join(dataDirectory, "licks"));
  assert.deepEqual(listPitches(readTracks(join(dataDirectory, "licks", lickFileName)).Player), barPitches);
  page.once("dialog", (dialog) => dialog.accept());
  await clickButton(page, "Delete");
  await page.locator("#licks button").waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Report" }).click();
  await page.frameLocator("#report").getByRole("heading", { name: "Your modes" }).waitFor();
  await assertAccessible(page, page.frames()[1]);
  assert.deepEqual(pageErrors, []);
});

test("a take from the first release plays, and a corrupt take shows an error with its file name", async (context) => {
  const options = createShortChart();
  const takesDirectory = join(options.dataDirectory, "takes");
  mkdirSync(takesDirectory);
  copyFileSync("tests/takes/2027-01-02_10-00-00.mid", join(takesDirectory, "2027-01-02_10-00-00.mid"));
  writeFileSync(join(takesDirectory, "2026-12-31_10-00-00.mid"), "MThd");
  const { page, pageErrors } = await openPage(context, options);
  await page.getByRole("link", { name: "Review" }).click();
  await page.locator('#score [data-turn="bob"]').first().waitFor();
  await clickButton(page, "Play");
  await waitForElement(page, "#score .current");
  await page.locator('#takes [value="takes/2026-12-31_10-00-00"]').click();
  await waitForNotice(page, "2026-12-31_10-00-00.mid");
  assert.deepEqual(pageErrors, []);
});
