// MIDI output, and recovery from the loss of a device, a tab, the disk or a browser feature.

import assert from "node:assert/strict";
import { test } from "node:test";
import { findPeakAmplitude, readRecording, readStreamAudio } from "./audio-analysis.js";
import {
  assertAccessible,
  captureDownload,
  clickButton,
  createShortChart,
  openPage,
  scheduleKeyEvents,
  scheduleLick,
  setPanelFields,
  SHORT_CHART_TEMPO,
} from "./harness.js";
import { listPitches, readTake, readTracks } from "./midi-files.js";
import { waitForAssertion, waitForBeat, waitForDiagnostic, waitForNotice, waitForStatus } from "./waits.js";

const NOTE_ON = 0x90;
const BASS_NOTE_ON = 0x92;
/** A program change to General MIDI's alto saxophone, on BoB's channel. */
const BOB_PROGRAM_CHANGE = [0xc1, 65];

/** Starts a jam, and plays four notes in its first bar. */
async function playFirstBar(page) {
  await scheduleLick(page, { barCount: 1 });
  await clickButton(page, "Start");
  await waitForStatus(page, "Your turn");
  await waitForBeat(page, 3.8);
}

function setPortState(page, type, state) {
  return page.evaluate(({ type, state }) => window.mockMidi.setPortState(type, state), { type, state });
}

/** Returns the channel and pitch of each note-on in `messages` that no later message turns off. */
function findStuckNotes(messages) {
  const activeNotes = new Set();
  for (const { bytes } of messages.toSorted((a, b) => a.dueTimestamp - b.dueTimestamp)) {
    const [statusByte, pitch] = bytes;
    const note = `channel ${statusByte & 0x0f}, pitch ${pitch}`;
    if ((statusByte & 0xf0) === NOTE_ON) activeNotes.add(note);
    else activeNotes.delete(note);
  }
  return [...activeNotes];
}

test("MIDI output is timestamped on the audio clock, has a short lookahead, and ends with no stuck note", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await page.locator("#turn-length").selectOption("Ones");
  await setPanelFields(page, "Sound", { "MIDI out": "Synth", Send: "BoB and the band" });
  await playFirstBar(page);
  await waitForStatus(page, "bar 4");
  await clickButton(page, "Stop");
  await waitForNotice(page, "Saved");

  const messages = await page.evaluate(() => window.mockMidi.sentMessages);
  assert.deepEqual(findStuckNotes(messages), []);
  assert.ok(messages.every(({ leadSeconds }) => leadSeconds < 0.1));
  assert.ok(messages.some(({ bytes }) => bytes.join() === BOB_PROGRAM_CHANGE.join()));

  const bassNotes = readTake(dataDirectory).tracks.Bass.slice(0, 10);
  const bassMessages = messages.filter(({ bytes }) => bytes[0] === BASS_NOTE_ON).slice(0, 10);
  assert.deepEqual(
    bassMessages.map(({ bytes }) => bytes[1]),
    listPitches(bassNotes),
  );
  const firstBarSeconds = await page.evaluate(() => window.probe.convertBeatToStreamTime(0));
  const timingErrors = bassNotes.map(({ beat }, index) =>
    Math.abs(bassMessages[index].dueSeconds - firstBarSeconds - (60 * beat) / SHORT_CHART_TEMPO),
  );
  const medianErrorSeconds = timingErrors.toSorted((a, b) => a - b)[timingErrors.length / 2];
  assert.ok(medianErrorSeconds < 0.005, `the median timestamp error is ${medianErrorSeconds} s`);

  for (const audio of [await readStreamAudio(page), await readRecording(page, "stream")]) {
    assert.equal(findPeakAmplitude(audio.samples), 0, "routed parts must be muted in the audio");
  }
  assert.deepEqual(pageErrors, []);
});

test("disconnected MIDI ports are reported and reconnect, and a suspended context stops and saves the jam", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await setPanelFields(page, "Sound", { "MIDI out": "Synth" });
  await playFirstBar(page);
  await scheduleKeyEvents(page, [{ beat: 5, pitch: 72, isDown: true, device: "midi" }]);
  await waitForBeat(page, 6);
  const highlightedKeys = page.locator('#keyboard [data-turn="player"]');
  assert.equal(await highlightedKeys.count(), 1);

  await setPortState(page, "input", "disconnected");
  await waitForNotice(page, "Mock keyboard was unplugged");
  assert.equal(await highlightedKeys.count(), 0);
  await setPortState(page, "output", "disconnected");
  await waitForNotice(page, "Synth was unplugged");
  await setPortState(page, "input", "connected");
  await setPortState(page, "output", "connected");
  await page.getByText("MIDI: Mock keyboard").waitFor();
  assert.equal(await page.getByLabel("MIDI out").inputValue(), "Synth");
  assert.equal(await page.locator("#notice").innerText(), "");

  await scheduleKeyEvents(page, [{ beat: 8, pitch: 74, isDown: true, device: "midi" }]);
  await waitForBeat(page, 9);
  await page.evaluate(() => window.probe.audioContext.suspend());
  await page.locator("#notice", { hasText: /sound was cut off.*Your take is under Review/ }).waitFor();
  assert.deepEqual(listPitches(readTake(dataDirectory).tracks.Player.slice(4)), [72, 74]);
  assert.deepEqual(pageErrors, []);
});

test("a second tab is locked out until it takes over, and a reload saves the take", async (context) => {
  const { page, openTab, dataDirectory, pageErrors } = await openPage(context, createShortChart());
  await clickButton(page, "Start");
  await waitForStatus(page, "Count-in");
  const secondPage = await openTab();
  await secondPage.getByText("BoB is open in another tab").waitFor();
  await assertAccessible(secondPage);
  await clickButton(secondPage, "Use this tab");
  await page.getByText("BoB is open in another tab").waitFor();
  await waitForStatus(page, "Ready");

  await playFirstBar(secondPage);
  await secondPage.reload();
  await waitForNotice(secondPage, "the page was reloaded");
  await waitForAssertion(() => assert.equal(readTake(dataDirectory).tracks.Player.length, 4));
  assert.deepEqual(pageErrors, []);
});

test("on a full disk the jam continues, and its take can be downloaded", async (context) => {
  const { page, pageErrors } = await openPage(context, { ...createShortChart(), isDiskFull: true });
  await playFirstBar(page);
  await waitForStatus(page, "bar 3");
  await waitForDiagnostic(page, "takeNotSaved");
  await clickButton(page, "Stop");
  await page.getByRole("button", { name: "Download it" }).waitFor();
  await page.getByRole("link", { name: "Review" }).click();
  const path = await captureDownload(page, () => clickButton(page, "Download it"));
  assert.equal(readTracks(path).Player.length, 4);
  assert.deepEqual(pageErrors, []);
});

test("a jam runs without Web MIDI, outputLatency or timers, as in a hidden tab of an old Safari", async (context) => {
  function removeBrowserFeatures() {
    navigator.requestMIDIAccess = undefined;
    delete Object.getPrototypeOf(AudioContext.prototype).outputLatency;
  }
  const { page, pageErrors } = await openPage(context, {
    ...createShortChart(),
    initScripts: [removeBrowserFeatures],
  });
  await page.getByText("This browser has no MIDI").waitFor();
  assert.equal(await page.evaluate(() => window.probe.audioContext.outputLatency), undefined);
  await page.evaluate(() => {
    for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"]) window[name] = () => 0;
  });
  await page.keyboard.press("Space");
  await waitForStatus(page, "bar 2");
  assert.deepEqual(pageErrors, []);
});
