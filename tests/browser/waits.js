// Waiting for conditions. A jam or playback advances only during the waits that take a `page`, and is paused
// again as soon as their condition holds: see `installProbe`.

import { setTimeout as sleep } from "node:timers/promises";

/** The limit on any one wait. It only ends a test that has hung, so it is far above the expected duration. */
export const TIMEOUT_MS = 300_000;
const POLL_INTERVAL_MS = 100;

/** Runs the clock until the status bar contains `text`, with runs of whitespace collapsed. */
export function waitForStatus(page, text) {
  return waitForText(page, "#status", text);
}

/** Runs the clock until the notice contains `text`. */
export function waitForNotice(page, text) {
  return waitForText(page, "#notice", text);
}

/** Runs the clock until an element matches `selector`. */
export function waitForElement(page, selector) {
  const wait = page.evaluate(
    (selector) => window.probe.runUntil(() => document.querySelector(selector) !== null),
    selector,
  );
  return enforceTimeout(page, wait, `an element matching ${selector}`);
}

/** Runs the clock until the server has been told of `beat`, in quarter notes from the first bar. */
export function waitForBeat(page, beat) {
  const wait = page.evaluate((beat) => {
    const { probe } = window;
    return probe.runUntil(
      () => probe.isSessionOpen && probe.clock.rendered >= probe.convertBeatToStreamTime(beat),
    );
  }, beat);
  return enforceTimeout(page, wait, `beat ${beat}`);
}

/** Runs the clock until the server has been told of `streamSeconds`. */
export function waitForStreamTime(page, streamSeconds) {
  const wait = page.evaluate((streamSeconds) => {
    const { probe } = window;
    return probe.runUntil(() => probe.isSessionOpen && probe.clock.rendered >= streamSeconds);
  }, streamSeconds);
  return enforceTimeout(page, wait, `stream time ${streamSeconds} s`);
}

/** Runs the clock until the page shows the message of an error or notice with `code` from the server. */
export function waitForDiagnostic(page, code) {
  const wait = page.evaluate((code) => {
    const notice = document.getElementById("notice");
    const isShown = (diagnostic) => diagnostic.code === code && diagnostic.message === notice.textContent;
    return window.probe.runUntil(() => window.probe.diagnostics.some(isShown));
  }, code);
  return enforceTimeout(page, wait, `a notice with the code ${code}`);
}

/** Calls `assertion` until it stops throwing. After `TIMEOUT_MS`, rethrows its last error. */
export async function waitForAssertion(assertion) {
  const timeoutSignal = AbortSignal.timeout(TIMEOUT_MS);
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (timeoutSignal.aborted) throw error;
    }
    await sleep(POLL_INTERVAL_MS);
  }
}

function waitForText(page, selector, text) {
  const wait = page.evaluate(
    ({ selector, text }) => {
      const element = document.querySelector(selector);
      return window.probe.runUntil(() => element.textContent.replace(/\s+/g, " ").includes(text));
    },
    { selector, text },
  );
  return enforceTimeout(page, wait, `"${text}" in ${selector}`);
}

/** Awaits `wait`. After `TIMEOUT_MS`, throws an error with `description` and the page's status and notice. */
async function enforceTimeout(page, wait, description) {
  const timeout = sleep(TIMEOUT_MS, "timeout", { ref: false });
  if ((await Promise.race([wait, timeout])) !== "timeout") return;
  const pageText = await page.locator("#status, #notice").allInnerTexts();
  throw new Error(`timed out waiting for ${description}; the page shows ${JSON.stringify(pageText)}`);
}
