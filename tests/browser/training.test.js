import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { inBrowser } from "./support.js";

const LOSS = ".chart[aria-label^='Policy loss']";

test(
  "a curve appears and grows while a run trains",
  inBrowser(async ({ page, address, train }) => {
    await page.goto(`${address}#/training`);
    await page.getByText("trainer --config configs/kboo.toml").waitFor();
    train("live", "selfplay.games=200");
    await page.locator(".live").waitFor();
    await page.locator(`${LOSS} polyline`).waitFor({ state: "attached" });
    const points = await page.$eval(`${LOSS} polyline`, (line) => line.points.length);
    await page.waitForFunction(
      ([chart, before]) => document.querySelector(`${chart} polyline`).points.length > before,
      [LOSS, points],
    );
  }),
);

test(
  "runs are compared, and a damaged one spoils only itself",
  inBrowser(async ({ page, address, runs, train }) => {
    const odd = "<img src=x> & #1";
    await once(train("plain", "run.iterations=3"), "exit");
    await once(train("sweep/other", "run.iterations=3", "selfplay.simulations=8"), "exit");
    cpSync(join(runs, "plain"), join(runs, odd), { recursive: true });
    writeFileSync(join(runs, odd, "latest.safetensors"), "cut short");
    appendFileSync(join(runs, odd, "metrics.jsonl"), 'garbage\n{"iteration":4,"sec');

    await page.goto(`${address}#/training`);
    await page.locator(`${LOSS} polyline`).nth(2).waitFor();
    assert.match(
      await page.locator(".runs li", { hasText: odd }).textContent(),
      /latest.safetensors.*1 of its metrics lines/,
    );
    assert.equal(await page.locator(".runs .problem:not(:empty)").count(), 1);
    assert.equal(await page.locator("main img").count(), 0);
    assert.deepEqual(await page.locator(".differences tbody th").allTextContents(), ["selfplay.simulations"]);

    await page.locator(LOSS).hover();
    assert.match(await page.locator(`${LOSS} .values`).textContent(), /[\d.]+ plain, iteration \d/);
    await page.getByLabel("Curves by").selectOption("time");
    await page.getByRole("checkbox", { name: odd }).uncheck();
    await page.reload();
    await page.locator(`${LOSS} polyline`).nth(1).waitFor();
    await page.locator(LOSS).focus();
    assert.match(await page.locator(`${LOSS} .values`).textContent(), /^[\d.]+ plain, minute .* sweep\/other, minute/);
  }),
);
