// Runs a real-time jam in Chromium while another process saturates one core. It measures the time from launch
// to BoB's first answer, the latency from a key event to the start of its sound, and buffer underruns.
//
//   node benches/live.js [MINUTES]

import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createTemporaryDirectory, launchBrowser, launchServer } from "../tests/browser/harness.js";

const NOTE_KEYS = "adefgujk";
const KEY_HOLD_MS = 170;
const KEY_GAP_MS = 40;
/** A smaller increase of the stream's origin is a rounding error, not an underrun. */
const MIN_UNDERRUN_MS = 0.01;

/** Runs in the page before its own scripts, and collects `window.metrics`. */
function installMetrics() {
  const BYTES_PER_FRAME = 4;
  const ATTACK_FRAME_COUNT = 4096;
  const metrics = {
    /** From each key event's timestamp to the start of its note. */
    keyLatenciesMs: [],
    /** From the dispatch of each key event to the start of its note. */
    handlerLatenciesMs: [],
    /** The longest time that a note takes to reach 1% of its attack's peak. */
    maxLeadingSilenceMs: 0,
    /** The stream's origin at each clock report. It increases only after an underrun. */
    originsSeconds: [],
    /** The least audio that was still buffered when a new chunk arrived. */
    minBufferedMs: Infinity,
    /** The `Date.now()` of BoB's first note. */
    firstAnswerTime: undefined,
  };
  window.metrics = metrics;

  let dispatchTimestamp;
  const recordDispatch = () => {
    dispatchTimestamp = performance.now();
  };
  addEventListener("keydown", recordDispatch, { capture: true });

  const startSource = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function (when, offsetSeconds) {
    startSource.call(this, when, offsetSeconds);
    metrics.keyLatenciesMs.push(performance.now() - window.event.timeStamp);
    metrics.handlerLatenciesMs.push(performance.now() - dispatchTimestamp);
    const { sampleRate } = this.buffer;
    const attack = this.buffer
      .getChannelData(0)
      .subarray(Math.round(offsetSeconds * sampleRate), ATTACK_FRAME_COUNT);
    const peak = Math.max(...attack);
    const silentFrameCount = attack.findIndex((sample) => Math.abs(sample) > peak / 100);
    metrics.maxLeadingSilenceMs = Math.max(
      metrics.maxLeadingSilenceMs,
      (1000 * silentFrameCount) / sampleRate,
    );
  };

  window.AudioWorkletNode = class extends AudioWorkletNode {
    constructor(audioContext, processorName, options) {
      super(audioContext, processorName, options);
      window.audioContext = audioContext;
      let receivedSeconds = 0;
      const postMessage = this.port.postMessage.bind(this.port);
      this.port.postMessage = (chunk, transferList) => {
        const streamSeconds = audioContext.currentTime - metrics.originsSeconds.at(-1);
        // The first second is skipped, because the buffer is still filling.
        if (streamSeconds > 1) {
          metrics.minBufferedMs = Math.min(metrics.minBufferedMs, 1000 * (receivedSeconds - streamSeconds));
        }
        receivedSeconds += (chunk?.byteLength ?? 0) / BYTES_PER_FRAME / audioContext.sampleRate;
        postMessage(chunk, transferList);
      };
      this.port.addEventListener("message", ({ data }) => metrics.originsSeconds.push(data.originSeconds));
    }
  };

  const answerObserver = new MutationObserver(() => {
    if (document.querySelector('#keyboard [data-turn="bob"]')) metrics.firstAnswerTime ??= Date.now();
  });
  answerObserver.observe(document, { subtree: true, attributeFilter: ["data-turn"] });
}

async function pressRandomKeys(page, minutes) {
  const endTime = Date.now() + 60_000 * minutes;
  while (Date.now() < endTime) {
    await page.keyboard.press(NOTE_KEYS[Math.floor(NOTE_KEYS.length * Math.random())], {
      delay: KEY_HOLD_MS,
    });
    await sleep(KEY_GAP_MS);
  }
}

/** Returns the latencies, in milliseconds, with which the browser delivers key events to an empty page. */
async function measureBaselineLatencies(browser, minutes) {
  const page = await browser.newPage();
  await page.evaluate(() => {
    window.latenciesMs = [];
    addEventListener("keydown", ({ timeStamp }) => window.latenciesMs.push(performance.now() - timeStamp));
  });
  await pressRandomKeys(page, minutes);
  return page.evaluate(() => window.latenciesMs);
}

function formatPercentiles(latenciesMs) {
  const sortedLatencies = latenciesMs.toSorted((a, b) => a - b);
  const formatQuantile = (quantile) =>
    sortedLatencies[Math.floor(quantile * (sortedLatencies.length - 1))].toFixed(1);
  return `median ${formatQuantile(0.5)} ms, 95% ${formatQuantile(0.95)}, 99% ${formatQuantile(0.99)}, worst ${formatQuantile(1)}`;
}

/** Returns the duration of each underrun, in whole milliseconds. */
function findUnderruns(originsSeconds) {
  const increasesMs = originsSeconds
    .slice(1)
    .map((origin, previousIndex) => 1000 * (origin - originsSeconds[previousIndex]));
  return increasesMs.filter((increaseMs) => increaseMs > MIN_UNDERRUN_MS).map(Math.round);
}

const minutes = Number(process.argv[2] ?? 10);
const dataDirectory = createTemporaryDirectory();
const launchTime = Date.now();
const { server, url } = await launchServer(dataDirectory);
const browser = await launchBrowser();
const loadProcess = spawn(process.execPath, ["-e", "for (;;);"]);
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  await page.addInitScript(installMetrics);
  await page.goto(url);
  await page.locator("#start:enabled").click();
  await pressRandomKeys(page, minutes);

  const metrics = await page.evaluate(() => window.metrics);
  const deviceStatistics = await page.evaluate(() =>
    (window.audioContext.playbackStats ?? window.audioContext.playoutStats)?.toJSON(),
  );
  await page.close();
  const baselineLatenciesMs = await measureBaselineLatencies(browser, minutes / 5);
  const underrunsMs = findUnderruns(metrics.originsSeconds);
  const firstAnswerSeconds = (metrics.firstAnswerTime - launchTime) / 1000;
  console.log(`first answer ${firstAnswerSeconds.toFixed(1)} s after launch, with one click`);
  console.log(
    `key event to sound (${metrics.keyLatenciesMs.length} keys): ${formatPercentiles(metrics.keyLatenciesMs)}`,
  );
  console.log(`of which in the page's handlers: ${formatPercentiles(metrics.handlerLatenciesMs)}`);
  console.log(
    `key event to an empty page (${baselineLatenciesMs.length} keys): ${formatPercentiles(baselineLatenciesMs)}`,
  );
  console.log(`longest leading silence of a note: ${metrics.maxLeadingSilenceMs.toFixed(1)} ms`);
  console.log(`${underrunsMs.length} underruns in ${minutes} minutes`, underrunsMs, deviceStatistics ?? "");
  console.log(`minimum buffered audio: ${metrics.minBufferedMs.toFixed(0)} ms`);
} finally {
  loadProcess.kill("SIGKILL");
  server.kill("SIGKILL");
  await browser.close();
  rmSync(dataDirectory, { recursive: true });
}
