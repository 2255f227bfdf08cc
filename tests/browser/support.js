// A server with its own runs folder, and a browser that fails a test on any console error.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const LEGAL = '.hole[aria-disabled="false"]';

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
  const server = run("kboo", ["serve", "--port", "0", "--seed", "1", "--runs", runs]);
  const [address] = await once(createInterface(server.stdout), "line");
  const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(60_000);
  const errors = [];
  context.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.on("request", (request) => request.url().includes(address) || errors.push(`fetched ${request.url()}`));
  atEnd(async () => {
    await browser.close();
    const running = children.filter((child) => child.exitCode === null && child.kill("SIGKILL"));
    await Promise.all(running.map((child) => once(child, "exit")));
    rmSync(runs, { recursive: true });
  });

  const train = (name, ...settings) => {
    const all = [`run.dir=${join(runs, name)}`, "run.threads=1", "run.table_boards=0", ...settings];
    const child = run("trainer", [
      "--config",
      join(ROOT, "configs/kboo.toml"),
      ...all.flatMap((one) => ["--set", one]),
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
  return { page: await context.newPage(), context, address, runs, errors, train, ask };
}

/** Makes the body of a test that ends with nothing in the console. */
export function inBrowser(body, options) {
  return async (test) => {
    const app = await start((stop) => test.after(stop), options);
    await body(app);
    assert.deepEqual(app.errors, []);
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
  return page.$$eval(".move", (items) => items.map((item) => item.childNodes[1].textContent).join(""));
}

export async function newGame(page, game, opponent, rules = {}) {
  await page.getByRole("button", { name: "New game" }).click();
  await page.getByLabel("Opponent").selectOption(opponent);
  await page.getByLabel("Game", { exact: true }).selectOption(game);
  await page.locator("dialog .options input").first().waitFor({ state: "attached" });
  for (const [name, value] of Object.entries(rules)) {
    await page.locator("dialog details").evaluate((details) => (details.open = true));
    await page.getByLabel(name, { exact: true }).fill(value);
  }
  await page.getByRole("button", { name: "Start" }).click();
}
