// The tune list, the chart editor, and the import of links and files.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAccessible, captureApiError, clickButton, openPage } from "./harness.js";
import { waitForNotice, waitForStatus } from "./waits.js";

function formatIRealSong(title, chords) {
  return `${title}=Nobody=Medium Swing=C=n=[T44${chords} Z`;
}

function formatIRealLink(songs) {
  return `irealbook://${encodeURIComponent(songs.join("="))}`;
}

async function openTuneDialog(page) {
  await page.locator("#choose-tune").click();
  await page.locator("#tunes").waitFor();
}

function waitForTuneTitle(page, title) {
  return page.getByRole("heading", { name: title, level: 1 }).waitFor();
}

function dropTextFile(page, fileName, text) {
  return page.evaluate(
    ({ fileName, text }) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], fileName));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    { fileName, text },
  );
}

test("every built-in tune opens, and the one in 7/8 plays", async (context) => {
  const { page, pageErrors } = await openPage(context);
  await openTuneDialog(page);
  await assertAccessible(page);
  const titles = await page.locator("#tune-list b").allTextContents();
  assert.ok(titles.length >= 12);
  for (const title of titles) {
    await page.locator("#tune-list").getByText(title, { exact: true }).click();
    await waitForTuneTitle(page, title);
    await openTuneDialog(page);
  }
  await page.getByRole("searchbox").fill("7/8");
  await page.keyboard.press("Enter");
  await page.locator("#tune-summary", { hasText: "7/8" }).waitFor();
  await clickButton(page, "Start");
  await waitForStatus(page, "bar 2");
  assert.deepEqual(pageErrors, []);
});

test("a tune on the command line overrides the stored tune", async (context) => {
  async function readInitialTitle(serverArguments) {
    const { page } = await openPage(context, { serverArguments, storedItems: { tune: "bossa" } });
    return page.getByRole("heading", { level: 1 }).innerText();
  }
  assert.match(await readInitialTitle([]), /bossa/i);
  assert.match(await readInitialTitle([join(import.meta.dirname, "../../tunes/blues.txt")]), /blues/i);
});

test("the editor shows remarks, and an error in a later tune", async (context) => {
  const { page } = await openPage(context);
  await openTuneDialog(page);
  await clickButton(page, "Type a chart");
  await page.getByLabel("The chart as text").fill("Title: One\nCapo: 2\n| C |\nTitle: Two\n| C77 |\n");
  await page.locator("#chart-status.error", { hasText: /Two.*C77/ }).waitFor();
  assert.equal(await page.locator("mark").innerText(), "C77");
  assert.match(await page.locator("#chart-remarks").innerText(), /line 2.*Capo/);
  await assertAccessible(page);
});

test("the editor highlights a parse error, and a chart can be saved, edited and removed", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context);
  const tunesDirectory = join(dataDirectory, "tunes");
  await openTuneDialog(page);
  await clickButton(page, "Type a chart");
  const textArea = page.getByLabel("The chart as text");
  await textArea.fill("Title: <b>Mine</b>\n| Cmaj7 | Am7 |\n");
  await textArea.pressSequentially("| Dm7 Xm7 | G7 |");
  await page.locator("#chart-highlights", { hasText: "Xm7 | G7 |" }).waitFor({ state: "attached" });
  assert.match(await page.locator("#chart-status.error").innerText(), /bar 3.*Xm7|Xm7.*bar 3/);
  assert.equal(await page.locator("mark").innerText(), "Xm7");
  const textBeforeMark = await page.locator("mark").evaluate((mark) => mark.previousSibling.textContent);
  assert.equal(textBeforeMark, "| Dm7 ");
  assert.ok(await page.getByRole("button", { name: "Save", exact: true }).isDisabled());
  await assertAccessible(page);
  await textArea.fill((await textArea.inputValue()).replace("Xm7", "A♭7"));
  await clickButton(page, "Save");
  await waitForTuneTitle(page, "<b>Mine</b>");

  await page.reload();
  await waitForTuneTitle(page, "<b>Mine</b>");
  await openTuneDialog(page);
  await clickButton(page, "Edit this tune");
  await textArea.fill((await textArea.inputValue()).replace("G7", "Db7"));
  await clickButton(page, "Save");
  await page.locator("#chart", { hasText: /A♭7.*Db7/ }).waitFor();
  assert.equal(readdirSync(tunesDirectory).length, 1);

  await openTuneDialog(page);
  page.once("dialog", (dialog) => dialog.accept());
  await clickButton(page, "Remove <b>Mine</b>");
  await page.locator("#tune-title", { hasText: "Blues in B♭" }).waitFor();
  assert.deepEqual(readdirSync(tunesDirectory), []);
  assert.deepEqual(pageErrors, []);
});

test("a pasted link opens, a dropped playlist is searchable, and an unsupported file shows an error", async (context) => {
  const { page, dataDirectory, pageErrors } = await openPage(context, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const link = formatIRealLink([formatIRealSong("Pasted", "C^7 |A-7 |Dh7 |G7b9")]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), link);
  await page.keyboard.press("ControlOrMeta+V");
  await waitForTuneTitle(page, "Pasted");
  assert.deepEqual(await page.locator("#chart span").allTextContents(), ["CΔ7", "A-7", "Dø7", "G7♭9"]);

  const error = await captureApiError(page, () => dropTextFile(page, "notes.txt", "Buy reeds"));
  assert.equal(error.code, "invalidChart");
  await waitForNotice(page, `notes.txt: ${error.message}`);

  const songs = Array.from({ length: 300 }, (_, index) =>
    formatIRealSong(`Étude ${index}`, "F7 |Bb7 |F7 |C7"),
  );
  const playlistHtml = `<a href="${formatIRealLink(songs)}">List</a>`;
  // The second import of the same file must not store a second copy.
  await dropTextFile(page, "../list.html", playlistHtml);
  await page.getByText("Added 300 tunes.").waitFor();
  await clickButton(page, "Close");
  await dropTextFile(page, "../list.html", playlistHtml);
  await page.getByText("Added 300 tunes.").waitFor();
  await page.getByRole("searchbox").fill("etude 217");
  assert.deepEqual(await page.locator("#tune-list b").allTextContents(), ["Étude 217"]);
  await page.keyboard.press("Enter");
  await waitForTuneTitle(page, "Étude 217");
  assert.equal(readdirSync(join(dataDirectory, "tunes")).length, 2);
  assert.deepEqual(pageErrors, []);
});
