// Whole jams: the warm-up, trading, examples and saving.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  computeMatchRate,
  findOnsetSeconds,
  hasPitch,
  readRecording,
  readStreamAudio,
} from "./audio-analysis.js";
import {
  BOB_PATH,
  clickButton,
  createShortChart,
  LICK_PITCHES,
  openPage,
  scheduleLick,
  setPanelFields,
  SHORT_CHART_TEMPO,
} from "./harness.js";
import { listPitches, readTake, readTracks } from "./midi-files.js";
import {
  waitForAssertion,
  waitForBeat,
  waitForDiagnostic,
  waitForElement,
  waitForNotice,
  waitForStatus,
} from "./waits.js";

const SECONDS_PER_BEAT = 60 / SHORT_CHART_TEMPO;
/** At `SHORT_CHART_TEMPO`, the count-in has two bars. */
const COUNT_IN_BEATS = 8;
const CHORUS_BEATS = 24;

/**
 * Returns the fraction of `notes` that are present in the stream `audio`, `offsetBeats` after their own beat.
 */
function computeDetectionRate(audio, notes, offsetBeats) {
  const firstBarSeconds = findOnsetSeconds(audio) + COUNT_IN_BEATS * SECONDS_PER_BEAT;
  return computeMatchRate(notes, ({ beat, pitch }) =>
    hasPitch(audio, firstBarSeconds + (beat + offsetBeats) * SECONDS_PER_BEAT + 0.02, pitch),
  );
}

/**
 * Returns the fraction of the lick's notes that the sampler's output contains, in any repetition of the lick.
 */
async function computeSamplerDetectionRate(page) {
  const audio = await readRecording(page, "sampler");
  const pressTimes = await page.evaluate(() => window.keyScheduler.pressContextTimes);
  const offsetSeconds = findOnsetSeconds(audio) - pressTimes[0];
  return computeMatchRate(LICK_PITCHES, (pitch, lickIndex) => {
    const repetitionTimes = pressTimes.filter(
      (_, pressIndex) => pressIndex % LICK_PITCHES.length === lickIndex,
    );
    return repetitionTimes.some((pressTime) => hasPitch(audio, offsetSeconds + pressTime + 0.06, pitch));
  });
}

/**
 * Runs `bob trade` on the take at `takePath` with the jam's seed, player and chart, and returns BoB's notes.
 */
function replayTake(dataDirectory, takePath) {
  const outputPath = join(dataDirectory, "replay.mid");
  const options = {
    "--player": join(dataDirectory, "player.bob"),
    "--chart": join(dataDirectory, "chart.txt"),
    "--warm-up": "6",
    "--seed": "1",
    "-o": outputPath,
  };
  execFileSync(BOB_PATH, ["trade", takePath, ...Object.entries(options).flat()]);
  return readTracks(outputPath).BoB;
}

for (const device of ["computer", "midi"]) {
  test(`a call on the ${device} keyboard is recorded, and answered in the audio during BoB's turn`, async (context) => {
    const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
    await setPanelFields(page, "Practice", { "Warm-up": "1 chorus" });
    await scheduleLick(page, { barCount: 10, device });
    await clickButton(page, "Start");
    await waitForStatus(page, "Warm up");
    await waitForStatus(page, "Chorus 2, bar 2");
    await page.locator("#player-summary", { hasText: "From 6 bars" }).waitFor({ state: "attached" });
    await waitForStatus(page, "BoB’s turn");
    await page.locator("#bar-analysis", { hasText: /Bar [34]: .*surprise/ }).waitFor();
    await waitForStatus(page, "Your turn");
    await waitForBeat(page, 58);
    await clickButton(page, "Stop");
    await waitForNotice(page, "Saved");

    const take = readTake(dataDirectory);
    const { Player: callNotes, BoB: answerNotes } = take.tracks;
    assert.deepEqual(listPitches(callNotes), Array(5).fill(LICK_PITCHES).flat());
    assert.ok(
      callNotes.every(({ beat }, index) => Math.abs(beat - index) < 0.05),
      "each key must be recorded at the beat of its timestamp",
    );
    assert.ok(answerNotes.length >= 6, `the answer has ${answerNotes.length} notes`);
    assert.ok(answerNotes.every(({ beat }) => beat >= 40 && beat < 56));

    const audio = await readStreamAudio(page);
    const detectionRate = computeDetectionRate(audio, answerNotes, 0);
    const falsePositiveRate = computeDetectionRate(audio, answerNotes, -CHORUS_BEATS);
    context.diagnostic(
      `BoB's notes detected: ${detectionRate.toFixed(2)} in its turn, ${falsePositiveRate.toFixed(2)} a chorus earlier`,
    );
    assert.ok(detectionRate >= 0.85);
    assert.ok(falsePositiveRate <= 0.2);
    assert.ok((await computeSamplerDetectionRate(page)) >= 0.75, "the sampler must sound the player's keys");

    assert.deepEqual(replayTake(dataDirectory, take.path), answerNotes);
    assert.deepEqual(pageErrors, []);
  });
}

test("without a warm-up, trading starts in bar 1, and answer controls apply during the jam", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await page.locator("#turn-length").selectOption("Twos");
  await scheduleLick(page, { barCount: 1, device: "computer" });
  await clickButton(page, "Start");
  await waitForStatus(page, "Your turn");
  await waitForStatus(page, "BoB’s turn");
  await waitForBeat(page, 10);
  await setPanelFields(page, "How BoB answers", { Range: "Baritone saxophone", Sparse: 1 });
  for (const status of ["Your turn", "BoB’s turn", "Your turn"]) await waitForStatus(page, status);
  await clickButton(page, "Stop");
  await waitForNotice(page, "Saved");

  const notes = readTake(dataDirectory).tracks.BoB;
  const firstAnswer = notes.filter(({ beat }) => beat < 16);
  const secondAnswer = notes.filter(({ beat }) => beat >= 24);
  assert.ok(firstAnswer.length > 0);
  assert.ok(secondAnswer.length > firstAnswer.length, "the second answer must be busier");
  assert.ok(secondAnswer.every(({ pitch }) => pitch <= 68));
  assert.deepEqual(pageErrors, []);
});

test("an example trades without a warm-up, and saves no take or player", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context);
  await page.locator("#turn-length").selectOption("Twos");
  await clickButton(page, "Bebop lines");
  await waitForStatus(page, "BoB’s turn");
  assert.equal(await page.locator("#chart [aria-current]").getAttribute("data-turn"), "bob");
  await waitForElement(page, '#keyboard [data-turn="bob"]');
  await page.keyboard.press("Space");
  await waitForStatus(page, "Ready");
  assert.deepEqual(readdirSync(join(dataDirectory, "takes")), []);
  assert.equal(existsSync(join(dataDirectory, "player.bob")), false);
  assert.deepEqual(pageErrors, []);
});

test("completed bars and the player are saved during a jam, and the page reports a killed server", async (context) => {
  const { page, server, dataDirectory } = await openPage(context, createShortChart());
  await setPanelFields(page, "Practice", { "Warm-up": "1 chorus" });
  await scheduleLick(page, { barCount: 8, device: "computer" });
  await page.keyboard.press("Space");
  await waitForStatus(page, "Warm up");
  await waitForStatus(page, "Chorus 2, bar 3");
  await waitForBeat(page, 33);
  const playerPath = join(dataDirectory, "player.bob");
  await waitForAssertion(() => {
    assert.equal(readTake(dataDirectory).tracks.Player.length, 32);
    assert.ok(existsSync(playerPath));
  });

  server.kill("SIGKILL");
  await once(server, "exit");
  assert.equal(readTake(dataDirectory).tracks.Player.length, 32);
  assert.equal(JSON.parse(execFileSync(BOB_PATH, ["show", playerPath, "--json"])).bars, 6);
  await waitForNotice(page, "BoB has quit");

  const restarted = await openPage(context, { dataDirectory });
  assert.match(await restarted.page.locator("#player-summary").textContent(), /From 6 bars/);
});

test("a silent warm-up is repeated, and markup in a title is shown as text", async (context) => {
  const title = '<img src=x onerror="alert(1)">';
  const { page, pageErrors } = await openPage(context, createShortChart(title));
  assert.equal(await page.locator("#tune-title").innerText(), title);
  await page.getByLabel("Tempo").fill("400");
  await setPanelFields(page, "Practice", { "Warm-up": "1 chorus" });
  await clickButton(page, "Start");
  await waitForDiagnostic(page, "warmUpExtended");
  await waitForStatus(page, "Chorus 2, bar 1 · Trading in 6 bars");
  assert.deepEqual(pageErrors, []);
});
