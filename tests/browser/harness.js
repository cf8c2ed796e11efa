// Launches a real server and a real browser for a test, and operates the page's controls.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { installKeyScheduler, installMockMidi } from "./page-mocks.js";
import { installOutputRecorder, installProbe } from "./page-probe.js";
import { TIMEOUT_MS } from "./waits.js";

export const BOB_PATH = process.env.BOB ?? "target/release/bob";
/** The tempo of the chart that `createShortChart` writes, in quarter notes per minute. */
export const SHORT_CHART_TEMPO = 200;
/** Two bars of quarter notes, as MIDI pitches. */
export const LICK_PITCHES = [60, 63, 65, 67, 70, 67, 65, 63];
const LICK_NOTE_BEATS = 0.7;

/** Launches headless Chromium. If `microphoneWavPath` is given, a fake capture device loops that file. */
export function launchBrowser(microphoneWavPath) {
  // As in a user's browser, audio is blocked until a click or a key press.
  const args = ["--autoplay-policy=document-user-activation-required"];
  if (microphoneWavPath) {
    args.push(
      "--use-fake-device-for-media-stream",
      "--use-fake-ui-for-media-stream",
      `--use-file-for-fake-audio-capture=${microphoneWavPath}`,
    );
  }
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  return chromium.launch({ executablePath, args, timeout: TIMEOUT_MS });
}

/**
 * Starts `bob jam` on a free port, and returns its process and URL. With `isDiskFull`, its file size limit is
 * 0, so every write fails.
 */
export async function launchServer(dataDirectory, { serverArguments = [], isDiskFull = false } = {}) {
  const script = `${isDiskFull ? "trap '' XFSZ; ulimit -f 0;" : ""} exec "$@"`;
  const command = [BOB_PATH, "jam", "--no-open", "--port", "0", "--home", dataDirectory, ...serverArguments];
  const server = spawn("sh", ["-c", script, "sh", ...command]);
  server.stderr.pipe(process.stderr);
  const [banner] = await once(server.stdout, "data");
  return { server, url: String(banner).match(/http:\S+/)[0] };
}

export function createTemporaryDirectory() {
  return mkdtempSync(join(tmpdir(), "bob-"));
}

/** Writes a six-bar chart in a new data directory, and returns the options that make `openPage` use both. */
export function createShortChart(title = "Vamp") {
  const dataDirectory = createTemporaryDirectory();
  const chartPath = join(dataDirectory, "chart.txt");
  writeFileSync(
    chartPath,
    `Title: ${title}\nTempo: ${SHORT_CHART_TEMPO}\n| Cm7 | F7 | Cm7 | F7 | Cm7 | G7#9 |\n`,
  );
  return { dataDirectory, serverArguments: [chartPath] };
}

/**
 * Starts a server with seed 1, opens its page, and registers the clean-up of both with `testContext`.
 *
 * `initScripts` are functions to run in the page before its own scripts, and `storedItems` is the initial
 * content of `localStorage`. The returned `pageErrors` collects uncaught exceptions and console errors from
 * every tab.
 */
export async function openPage(
  testContext,
  {
    dataDirectory = createTemporaryDirectory(),
    serverArguments = [],
    isDiskFull = false,
    microphoneWavPath,
    permissions,
    initScripts = [],
    storedItems = {},
  } = {},
) {
  const { server, url } = await launchServer(dataDirectory, {
    serverArguments: ["--seed", "1", ...serverArguments],
    isDiskFull,
  });
  testContext.after(() => {
    server.kill("SIGKILL");
    rmSync(dataDirectory, { recursive: true, force: true, maxRetries: 5 });
  });
  const browser = await launchBrowser(microphoneWavPath);
  testContext.after(() => browser.close());

  const localStorage = Object.entries(storedItems).map(([name, value]) => ({ name, value }));
  const origins = localStorage.length > 0 ? [{ origin: new URL(url).origin, localStorage }] : [];
  const browserContext = await browser.newContext({ permissions, storageState: { cookies: [], origins } });
  browserContext.setDefaultTimeout(TIMEOUT_MS);
  const pageErrors = [];
  browserContext.on("weberror", (webError) => pageErrors.push(webError.error().message));
  browserContext.on("console", (message) => {
    if (message.type() === "error") pageErrors.push(message.text());
  });
  // Playwright does not guarantee the order of separate init scripts, so they are joined into one.
  const scripts = [installProbe, installOutputRecorder, installMockMidi, installKeyScheduler, ...initScripts];
  const calls = scripts.map((script) => `(${script})();`).join("\n");
  await browserContext.addInitScript(`if (window === top && isSecureContext) {\n${calls}\n}`);

  async function openTab() {
    const page = await browserContext.newPage();
    await page.goto(url);
    await page.locator("#start:enabled").waitFor();
    return page;
  }
  return { page: await openTab(), openTab, server, dataDirectory, pageErrors };
}

export function clickButton(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/**
 * Opens the settings panel titled `panelTitle`, and sets each field whose label starts with a key of
 * `values`.
 */
export async function setPanelFields(page, panelTitle, values) {
  const closedSummary = page.locator("details:not([open]) > summary", { hasText: panelTitle });
  if ((await closedSummary.count()) > 0) await closedSummary.click();
  for (const [label, value] of Object.entries(values)) {
    const field = page.locator("details[open]").getByLabel(new RegExp(`^\\s*${label}`));
    if (typeof value === "number") await field.fill(String(value));
    else await field.selectOption(value);
    await field.blur();
  }
}

/**
 * Queues `{ beat, pitch, isDown, device }` events for the current or next jam. `device` is "midi" or
 * "computer".
 */
export function scheduleKeyEvents(page, events) {
  return page.evaluate((events) => window.keyScheduler.queue.push(...events), events);
}

/** Queues `barCount` bars of `LICK_PITCHES`, repeated as needed, for the current or next jam. */
export function scheduleLick(page, { barCount, startBeat = 0, device = "midi" }) {
  const events = [];
  for (let noteIndex = 0; noteIndex < 4 * barCount; noteIndex++) {
    const pitch = LICK_PITCHES[noteIndex % LICK_PITCHES.length];
    const beat = startBeat + noteIndex;
    events.push({ beat, pitch, isDown: true, device });
    events.push({ beat: beat + LICK_NOTE_BEATS, pitch, isDown: false, device });
  }
  return scheduleKeyEvents(page, events);
}

/** Runs `action`, and returns the path of the file that it makes the page download. */
export async function captureDownload(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return download.path();
}

/** Runs `action`, and returns the `error` field of the first API response that has one. */
export async function captureApiError(page, action) {
  const isFailure = async (response) =>
    response.headers()["content-type"] === "application/json" && "error" in (await response.json());
  const [response] = await Promise.all([page.waitForResponse(isFailure), action()]);
  return (await response.json()).error;
}

/** Asserts that axe-core finds no serious or critical violation in `frame`, in either colour scheme. */
export async function assertAccessible(page, frame = page) {
  await frame.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await frame.evaluate(() =>
      window.axe.run({ iframes: false, preload: false, resultTypes: ["violations"] }),
    );
    const seriousViolations = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(
      seriousViolations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
  }
}
