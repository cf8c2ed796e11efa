// Microphone input: note tracking, latency calibration, echo cancellation and device errors.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { computeMatchRate, findOnsetSeconds, hasPitch, readStreamAudio } from "./audio-analysis.js";
import {
  BOB_PATH,
  clickButton,
  createShortChart,
  openPage,
  setPanelFields,
  SHORT_CHART_TEMPO,
} from "./harness.js";
import { listPitches, readTake } from "./midi-files.js";
import { installAcousticLoopback, installMockMicrophone, installSilentMicrophone } from "./page-mocks.js";
import { waitForNotice, waitForStatus } from "./waits.js";

const SECONDS_PER_BEAT = 60 / SHORT_CHART_TEMPO;
const COUNT_IN_BEATS = 8;
/** The lick that `renderLick` renders. Its pitches are distinct, so each has one successor. */
const RECORDED_PITCHES = [60, 63, 65, 67, 70, 69, 62, 58];

/**
 * Renders repetitions of `RECORDED_PITCHES` in quarter notes to a WAV file in `directory`, and returns its
 * path.
 */
function renderLick(directory) {
  const abcPath = join(directory, "lick.abc");
  const wavPath = join(directory, "lick.wav");
  writeFileSync(abcPath, `X:1\nL:1/4\nQ:1/4=${SHORT_CHART_TEMPO}\nK:Bb\n${"CEFG|BADB,|".repeat(10)}\n`);
  execFileSync(BOB_PATH, ["convert", abcPath, "-o", wavPath]);
  return wavPath;
}

/** Runs in the page. Makes the mock microphone play a WAV file from stream time 0. */
async function feedRecording(wavBase64) {
  const buffer = await window.probe.audioContext.decodeAudioData(Uint8Array.fromBase64(wavBase64).buffer);
  window.mockMicrophone.generateBlock = (firstFrame, frameCount) => {
    const block = new Float32Array(frameCount);
    buffer.copyFromChannel(block, 0, firstFrame);
    return block;
  };
}

/**
 * Runs in the page. Makes the mock microphone capture the server's audio, `delaySeconds` after it is
 * rendered.
 */
function feedEcho(delaySeconds) {
  const { probe } = window;
  const delayFrames = Math.round(delaySeconds * probe.audioContext.sampleRate);
  const monoSamples = [];
  let chunkIndex = 0;
  window.mockMicrophone.generateBlock = (firstFrame, frameCount) => {
    for (; chunkIndex < probe.audioChunks.length; chunkIndex++) {
      const chunk = probe.audioChunks[chunkIndex];
      for (let index = 0; index < chunk.length; index += 2)
        monoSamples.push((chunk[index] + chunk[index + 1]) / 65_536);
    }
    return Float32Array.from(
      { length: frameCount },
      (_, index) => monoSamples[firstFrame + index - delayFrames] ?? 0,
    );
  };
  // The calibration clicks are not part of the jam's stream.
  probe.audioChunks = [];
}

/** Sets the loopback's delay, calibrates, and returns the latency that the page shows, in milliseconds. */
async function calibrateWithDelay(page, delaySeconds) {
  await page.evaluate((delaySeconds) => {
    window.loopbackDelay.delayTime.value = delaySeconds;
  }, delaySeconds);
  await clickButton(page, "Calibrate");
  await page.locator("#calibrate:enabled").waitFor();
  return Number((await page.locator("#latency").innerText()).match(/(\d+) ms, measured/)[1]);
}

async function enableMicrophone(page) {
  await clickButton(page, "Use microphone");
  await page.locator("#calibrate:enabled").waitFor();
}

test("microphone input is displayed, transcribed, learned from and answered", async (context) => {
  const options = createShortChart();
  const microphoneWavPath = renderLick(options.dataDirectory);
  const { page, dataDirectory, pageErrors } = await openPage(context, {
    ...options,
    microphoneWavPath,
    initScripts: [installMockMicrophone],
  });
  await enableMicrophone(page);
  await page.waitForFunction(() => ["E♭", "D♯"].includes(document.getElementById("detected-note").value));
  await page.waitForFunction(() => document.getElementById("input-level").value > -45);

  await page.evaluate(feedRecording, readFileSync(microphoneWavPath, "base64"));
  await setPanelFields(page, "Practice", { "Warm-up": "1 chorus" });
  await clickButton(page, "Start");
  await waitForStatus(page, "Chorus 2, bar 2");
  await page.locator("#player-summary", { hasText: "From 6 bars" }).waitFor({ state: "attached" });
  for (const status of ["BoB’s turn", "Your turn", "bar 4"]) await waitForStatus(page, status);
  await clickButton(page, "Stop");
  await waitForNotice(page, "Saved");

  const { Player: playerNotes, BoB: answerNotes } = readTake(dataDirectory).tracks;
  const callPitches = listPitches(playerNotes.filter(({ beat }) => beat < 40));
  const successorRate = computeMatchRate(callPitches.slice(1), (pitch, previousIndex) => {
    const lickIndex = RECORDED_PITCHES.indexOf(callPitches[previousIndex]);
    return pitch === RECORDED_PITCHES[(lickIndex + 1) % RECORDED_PITCHES.length];
  });
  context.diagnostic(
    `${callPitches.length} of 40 notes transcribed, ${successorRate.toFixed(2)} in the lick's order`,
  );
  assert.ok(Math.abs(callPitches.length - 40) <= 3);
  assert.ok(successorRate >= 0.85);
  assert.ok(answerNotes.length >= 6, `the answer has ${answerNotes.length} notes`);
  assert.ok(answerNotes.every(({ beat }) => beat >= 40 && beat < 56));

  const audio = await readStreamAudio(page);
  const firstBarSeconds = findOnsetSeconds(audio) + COUNT_IN_BEATS * SECONDS_PER_BEAT;
  const detectionRate = computeMatchRate(answerNotes, ({ beat, pitch }) =>
    hasPitch(audio, firstBarSeconds + beat * SECONDS_PER_BEAT + 0.02, pitch),
  );
  assert.ok(detectionRate >= 0.7, `the audio contains ${detectionRate} of the answer's notes`);
  assert.deepEqual(pageErrors, []);
});

test("calibration measures the round-trip latency, and loudspeaker echo is not transcribed", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, {
    ...createShortChart(),
    initScripts: [installSilentMicrophone, installAcousticLoopback, installMockMicrophone],
  });
  await enableMicrophone(page);
  for (const delayMs of [50, 170]) {
    const latencyMs = await calibrateWithDelay(page, delayMs / 1000);
    context.diagnostic(`measured ${latencyMs} ms for a delay of ${delayMs} ms`);
    assert.ok(Math.abs(latencyMs - delayMs) <= 12);
  }
  assert.deepEqual(
    await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("USB"))),
    ["latency of USB Audio"],
  );

  await page.evaluate(feedEcho, 0.17);
  await page.locator("#turn-length").selectOption("Twos");
  await clickButton(page, "Start");
  for (const status of ["BoB’s turn", "Your turn", "BoB’s turn", "Your turn"])
    await waitForStatus(page, status);
  await clickButton(page, "Stop");
  await waitForStatus(page, "Ready");
  const hasTake = readdirSync(join(dataDirectory, "takes")).length > 0;
  const spuriousNoteCount = hasTake ? readTake(dataDirectory).tracks.Player.length : 0;
  assert.ok(spuriousNoteCount <= 1, `${spuriousNoteCount} notes were transcribed from the echo`);
  assert.deepEqual(pageErrors, []);
});

test("denied microphone access shows an error, and the keys still work", async (context) => {
  function denyMicrophoneAccess() {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotAllowedError"));
  }
  const { page, pageErrors } = await openPage(context, { initScripts: [denyMicrophoneAccess] });
  await clickButton(page, "Use microphone");
  await waitForNotice(page, "not allowed to use the microphone");
  await page.keyboard.down("a");
  await page.locator('#keyboard [data-turn="player"]').waitFor();
  assert.deepEqual(pageErrors, []);
});

test("a disconnected microphone stops the jam and shows an error", async (context) => {
  const { page, pageErrors } = await openPage(context, { initScripts: [installSilentMicrophone] });
  await enableMicrophone(page);
  await clickButton(page, "Start");
  await waitForStatus(page, "Count-in");
  await page.evaluate(() => window.microphoneTrack.dispatchEvent(new Event("ended")));
  await waitForStatus(page, "Ready");
  assert.equal(await page.locator("#notice").innerText(), "The microphone was unplugged.");
  assert.deepEqual(pageErrors, []);
});
