// Measures the time from launching the server until the page is ready. Then plays an hour at 300 bpm over the
// page's WebSocket, on a simulated clock, and reports the server's peak memory (Linux only).
//
//   node benches/launch.js [SIMULATED_MINUTES]

import { readFileSync, rmSync } from "node:fs";
import { createTemporaryDirectory, launchBrowser, launchServer } from "../tests/browser/harness.js";

const RUN_COUNT = 5;

/**
 * Runs in the page. Plays random eighth notes for `durationSeconds` of stream time, advancing the clock by
 * half a second for each chunk of audio received. Resolves to the stream time reached when the socket closes.
 */
function simulateJam(durationSeconds) {
  const SCALE_PITCHES = [58, 60, 62, 63, 65, 67, 68];
  const NOTES_PER_CHUNK = 5;
  const NOTE_INTERVAL_SECONDS = 0.1;
  const NOTE_DURATION_SECONDS = 0.08;
  const socket = new WebSocket(`ws://${location.host}/api/jam`);
  const sendMessage = (message) => socket.send(JSON.stringify(message));
  let streamSeconds = 0;
  socket.onopen = () =>
    sendMessage({
      type: "startJam",
      sampleRate: 48000,
      tuneId: "blues",
      practice: { tempo: 300, warmUp: 2 },
      controls: { echo: 0, outside: 0, busy: 0 },
      mix: { instrument: "alto", levels: [1, 1, 1, 1, 1] },
      notation: { writtenFor: "concert", width: 1100 },
    });
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") return;
    if (streamSeconds >= durationSeconds) {
      sendMessage({ type: "stop" });
      return;
    }
    for (let noteIndex = 0; noteIndex < NOTES_PER_CHUNK; noteIndex++) {
      const pitch = SCALE_PITCHES[Math.floor(SCALE_PITCHES.length * Math.random())];
      sendMessage({ type: "key", time: streamSeconds, pitch, velocity: 80 });
      sendMessage({ type: "key", time: streamSeconds + NOTE_DURATION_SECONDS, pitch, velocity: 0 });
      streamSeconds += NOTE_INTERVAL_SECONDS;
    }
    sendMessage({ type: "clock", rendered: streamSeconds, heard: streamSeconds });
  };
  return new Promise((resolve) => {
    socket.onclose = () => resolve(Math.round(streamSeconds));
  });
}

/** Returns the line of `/proc/PID/status` that gives the process's peak resident memory. */
function readPeakMemory(pid) {
  return readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM.*/)[0];
}

const simulatedMinutes = Number(process.argv[2] ?? 60);
const browser = await launchBrowser();
const dataDirectory = createTemporaryDirectory();
try {
  for (let runNumber = 1; runNumber <= RUN_COUNT; runNumber++) {
    const page = await browser.newPage();
    const launchTimestamp = performance.now();
    const { server, url } = await launchServer(dataDirectory);
    try {
      await page.goto(url);
      await page.waitForFunction(() => !document.getElementById("start").disabled);
      console.log(`ready after ${Math.round(performance.now() - launchTimestamp)} ms`);
      if (runNumber === RUN_COUNT) {
        const streamSeconds = await page.evaluate(simulateJam, 60 * simulatedMinutes);
        console.log(`after ${streamSeconds} s:`, readPeakMemory(server.pid));
      }
    } finally {
      server.kill("SIGKILL");
      await page.close();
    }
  }
} finally {
  await browser.close();
  rmSync(dataDirectory, { recursive: true });
}
