// A server with its own runs folder, and a browser that fails a test on any console error.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium, firefox } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** What a browser logs by itself when a request is refused or lost. */
const FAILED_REQUEST = /^Failed to load resource/;
export const LEGAL = '.hole[aria-disabled="false"]';
export const LAPTOP = { viewport: { width: 1366, height: 650 } };
export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true };

/** A fresh window of Chromium, or of the Firefox that `FIREFOX` names. `atEnd` is told how to close it. */
async function launch(atEnd, { reducedMotion = "reduce", ...options }) {
  const { FIREFOX, CHROMIUM } = process.env;
  const executablePath = execFileSync("which", [FIREFOX ?? CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  // Firefox takes the wish for less motion only as a preference.
  const firefoxUserPrefs = { "ui.prefersReducedMotion": Number(reducedMotion === "reduce") };
  const browser = await (FIREFOX
    ? firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs })
    : chromium.launch({ executablePath }));
  atEnd(() => browser.close());
  return browser.newContext(FIREFOX ? options : { reducedMotion, ...options });
}

export function program(name) {
  return join(process.env.KBOO_PROGRAMS ?? join(ROOT, "target/release"), name);
}

/** Starts a server and a browser, which `atEnd` is told how to stop. */
export async function start(atEnd, options = {}) {
  const runs = mkdtempSync(join(tmpdir(), "kboo-runs-"));
  const children = [];
  const run = (name, words) => {
    children.push(spawn(program(name), words, { stdio: ["ignore", "pipe", "ignore"] }));
    return children.at(-1);
  };
  let server;
  const serve = async (port, folder = runs) => {
    server = run("kboo", ["serve", "--port", port, "--seed", "1", "--runs", folder]);
    return (await once(createInterface(server.stdout), "line"))[0];
  };
  // The browser comes first: if there is none, no server is left to keep the test from ending.
  const context = await launch(atEnd, options);
  const address = await serve("0");
  context.setDefaultTimeout(60_000);
  const errors = [];
  context.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.on("request", (request) => request.url().includes(address) || errors.push(`fetched ${request.url()}`));
  atEnd(async () => {
    const running = children.filter((child) => child.exitCode === null && child.kill("SIGKILL"));
    await Promise.all(running.map((child) => once(child, "exit")));
    rmSync(runs, { recursive: true });
  });

  /** Kills the server, and gives a function that starts it again, for this folder or another. */
  const stopServer = async () => {
    server.kill("SIGKILL");
    await once(server, "exit");
    return async (folder) => {
      await serve(new URL(address).port, folder);
      errors.splice(0, Infinity, ...errors.filter((error) => !FAILED_REQUEST.test(error)));
    };
  };
  /** Starts the trainer. Each word is an option or a setting. */
  const train = (name, ...settings) => {
    const all = [`run.dir=${join(runs, name)}`, "run.threads=1", "run.table_boards=0", ...settings];
    const child = run("trainer", [
      "--config",
      join(ROOT, "configs/kboo.toml"),
      ...all.flatMap((one) => (one.startsWith("--") ? one : ["--set", one])),
    ]);
    child.stdout.resume();
    return child;
  };
  const ask = async (route, request) => {
    const response = await fetch(`${address}api/${route}`, { method: "POST", body: JSON.stringify(request) });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return JSON.parse(text.trim().split("\n").at(-1));
  };
  return { page: await context.newPage(), context, address, runs, errors, train, ask, stopServer };
}

/** Makes the body of a test that ends with nothing in the console, or with `mayFail` only failed requests. */
export function inBrowser(body, { mayFail, ...options } = {}) {
  return async (test) => {
    const app = await start((stop) => test.after(stop), options);
    await body(app);
    assert.deepEqual(
      app.errors.filter((error) => !(mayFail && FAILED_REQUEST.test(error))),
      [],
    );
  };
}

/** The seeds that the board shows, by letter. */
export function counts(page) {
  const read = (holes) => holes.map((hole) => [hole.dataset.letter, Number(hole.querySelector("b").textContent)]);
  return page.$$eval(".hole", read).then(Object.fromEntries);
}

export function status(page, text) {
  return page.locator(".status", { hasText: text }).waitFor();
}

/** The moves in the list. */
export function moves(page) {
  return page.$$eval(".move", (items) => items.map((item) => item.childNodes[1].textContent.at(-1)).join(""));
}

/** Types over a field's value. In Firefox, `fill` would add to that of a number. */
export async function retype(field, value) {
  await field.press("Control+a");
  await field.pressSequentially(value);
}

/** Firefox's driver has no touch, so there it is a click. */
export function tap(locator, options) {
  return process.env.FIREFOX ? locator.click(options) : locator.tap(options);
}

export async function newGame(page, game, opponent, rules = {}) {
  await page.getByRole("button", { name: "New game" }).click();
  await page.getByLabel("Opponent").selectOption(opponent);
  await page.getByLabel("Game", { exact: true }).selectOption(game);
  await page.locator("dialog .about", { hasText: "rows of" }).waitFor();
  await page.locator(`dialog .options[data-preset="${game}"]`).waitFor({ state: "attached" });
  for (const [name, value] of Object.entries(rules)) {
    await page.locator("dialog details").evaluate((details) => (details.open = true));
    await retype(page.getByLabel(name, { exact: true }), value);
  }
  await page.getByRole("button", { name: "Start" }).click();
}

/** Presses a button, and gives the file that the browser is handed. */
export async function downloaded(page, name) {
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name, exact: true }).click();
  const file = await saving;
  return { name: file.suggestedFilename(), path: await file.path(), text: readFileSync(await file.path(), "utf8") };
}

/** Waits for the page's one notice, and checks that all of it is in the window and that nothing covers it. */
export async function noticeInSight(page, text) {
  const notice = page.locator(".notice", { hasText: text });
  await notice.waitFor();
  assert.equal(await page.locator(".notice:visible").count(), 1);
  const isInSight = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const points = [
      [left + 8, top + 3],
      [right - 8, bottom - 3],
    ];
    return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  };
  assert.ok(await notice.evaluate(isInSight), `${text} is in sight`);
  return notice;
}

export async function fitsWidth(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page fits the window");
}

/** Opens a file or a text in Analyse. */
export async function openRecord(page, { file, text }) {
  await page.getByRole("button", { name: "Open…" }).click();
  await page.locator("dialog[open]").waitFor();
  if (file)
    await page
      .getByLabel("A record file")
      .setInputFiles({ name: file, mimeType: "text/plain", buffer: Buffer.from(text) });
  else await page.getByLabel("Or paste").fill(text);
  await page.getByRole("button", { name: "Open", exact: true }).click();
}
