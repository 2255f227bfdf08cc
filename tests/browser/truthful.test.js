// A number does not depend on the view, a state on the filter, or a message on what happened earlier.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { LOSS, STRENGTH, drawn, writeRun } from "./charts.js";
import { PHONE, inBrowser, tap } from "./support.js";

const SMALL = ["game.houses=3", "selfplay.games=20"];

async function filtered(page, word) {
  await page.getByLabel("Filter").fill(word);
  return page.locator(".runs > li").count();
}

test(
  "a sweep that was trained on shows no old result, and the filter knows its badge",
  inBrowser(async ({ page, address, train }) => {
    const sweep = (iterations, ...more) =>
      train(
        "sweep",
        ...SMALL,
        `run.iterations=${iterations}`,
        "--sweep=selfplay.simulations=16,8",
        "--seeds=1",
        ...more,
      );
    await once(sweep(1, "--games=4", "--think=nodes=4"), "exit");
    await page.goto(`${address}#/training`);
    await page.locator(".result").waitFor();
    assert.deepEqual([await filtered(page, "going"), await filtered(page, "finished")], [0, 1]);
    await filtered(page, "");
    const trainer = sweep(2, "--games=100000", "--think=nodes=5000");
    await page.getByText("are playing their tournament").waitFor();
    assert.equal(await filtered(page, "going"), 1);
    trainer.kill("SIGKILL");
    await filtered(page, "unfinished");
    await page.locator(".sweep", { hasText: "have trained on since" }).locator(".state.unfinished").waitFor();
    assert.equal(await page.locator(".result").count(), 0);
  }),
);

test(
  "a setting has its own name, the colour of its report, and one final interval on every axis",
  inBrowser(async ({ page, address, runs, train }) => {
    const sweep = ["--sweep=network.hidden=[64,16],[32,16]", "--seeds=2", "--games=4", "--think=nodes=4"];
    await once(train("sweep", "selfplay.games=20", "rating.share=1", "run.iterations=6", ...sweep), "exit");
    await page.goto(`${address}#/training`);
    const { by_seconds: seconds, by_simulations: simulations } = JSON.parse(
      readFileSync(join(runs, "sweep/sweep.json"), "utf8"),
    ).settings[0];
    const [{ elo_high: high, elo_low: low }, other] = [seconds.at(-1), simulations.at(-1)];
    assert.deepEqual([high, low], [other.elo_high, other.elo_low]);
    const first = page.locator(`${STRENGTH} .latest [title="network.hidden=[64, 16], mean of 2 seeds"]`);
    for (const by of ["time", "simulations", "iteration"]) {
      const answered = page.waitForResponse("**/api/means");
      await page.getByLabel("Curves by").selectOption(by);
      await answered;
      await page.locator(`${STRENGTH} .area`).press("+");
      assert.ok(Math.abs((await first.textContent()).split("± ")[1] - (high - low) / 2) <= 0.51, by);
    }
    const colour = await page
      .locator(".result tbody th", { hasText: "64" })
      .evaluate((name) => name.style.getPropertyValue("--run"));
    const [red, , blue] = /#(..)(..)(..)/
      .exec(colour)
      .slice(1)
      .map((part) => parseInt(part, 16));
    assert.ok(blue > 2 * red, "the report's first curve is blue");
  }),
);

test(
  "a mean never mixes seeds that finished at different limits",
  inBrowser(async ({ runs, ask }) => {
    const seeds = { 1: [11, 1], 2: [10, 5], 3: [11, 3] };
    for (const [seed, [end, loss]] of Object.entries(seeds))
      writeRun(join(runs, `a=1/seed-${seed}`), { 1: 9, [end]: loss }, `run.iterations = ${end}`);
    for (const by of ["iteration", "time"]) {
      const { curves } = await ask("means", { runs: [1, 2, 3].map((seed) => [`a=1/seed-${seed}`, true]), by });
      assert.deepEqual([curves.loss_policy.seeds, curves.loss_policy.last[3]], [2, 2]);
    }
  }),
);

test(
  "a sweep tells the time that all its runs still need",
  inBrowser(async ({ page, address, train }) => {
    train("sweep", ...SMALL, "run.minutes=20", "--sweep=selfplay.simulations=16,8", "--seeds=2");
    await page.goto(`${address}#/training`);
    await page.getByText(/The whole sweep has about 1 h (19|20) min of training left/).waitFor();
  }),
);

test(
  "metrics that are repeated, overwritten, cut short, empty or deleted are told of, and so is a run that has gone",
  inBrowser(
    async ({ page, address, runs, train }) => {
      await once(train("short", ...SMALL, "run.iterations=3"), "exit");
      const file = join(runs, "short/metrics.jsonl");
      const whole = readFileSync(file, "utf8");
      const told = (text) => page.locator(".run .problem", { hasText: text }).waitFor();
      await page.goto(`${address}#/training?run=short&run=deleted`);
      await page.getByText("This folder does not hold deleted.").waitFor();
      await drawn(page, 2);
      writeFileSync(file, whole.replace('"seconds"', '"#######"'));
      await told("1 line of its metrics cannot be read");
      writeFileSync(file, whole + whole);
      await told("3 repeated lines");
      assert.equal(await drawn(page, 2, 2), 3);
      writeFileSync(file, whole.slice(0, -20));
      await told("end at iteration 2, though its network is of iteration 3");
      writeFileSync(file, "");
      await told("missing or empty");
      writeFileSync(file, whole);
      await page.locator(".run .problem").waitFor({ state: "hidden" });
      rmSync(file);
      await told("missing or empty");
      await page.locator(LOSS).waitFor({ state: "hidden" });
    },
    { mayFail: true },
  ),
);

test(
  "a zoomed axis has distinct labels, a tap's values come into sight, and held-out losses have a figure",
  inBrowser(async ({ page, address, runs }) => {
    const line = (at) => [12_300_000 + at, { loss_policy: 2, val_loss_policy: 3 }];
    writeRun(join(runs, "long"), Object.fromEntries(Array.from({ length: 200 }, (_, at) => line(at))));
    await page.goto(`${address}#/training`);
    await drawn(page, 2);
    assert.equal(await page.locator(`${LOSS} .latest`).textContent(), "2 (held out 3)");
    const area = page.locator(`${LOSS} .area`);
    for (let zoom = 0; zoom < 16; zoom++) {
      const answered = page.waitForResponse("**/api/curves");
      await area.press("+");
      await answered;
      await page.waitForTimeout(30);
    }
    const labels = (await page.locator(`${LOSS} [data-ticks]`).getAttribute("data-ticks")).split(" ");
    assert.ok(labels.length > 1 && new Set(labels).size === labels.length && labels[0].length > 5, String(labels));
    await area.evaluate((element) => (element.blur(), element.scrollIntoView({ block: "end" })));
    await tap(area);
    const { y, height } = await page.locator(`${LOSS} .values`).boundingBox();
    assert.ok(y + height <= PHONE.viewport.height + 1);
  }, PHONE),
);

test(
  "the caption promises intervals only while they are drawn",
  inBrowser(async ({ page, address, runs }) => {
    const rated = { 1: { elo: 100, elo_error: 9, elo_scale: "kboo-1" } };
    for (let run = 0; run < 13; run++) writeRun(join(runs, `run-${run}`), rated);
    await page.goto(`${address}#/training`);
    await page.getByText("with 95% intervals").waitFor();
    await page.getByRole("button", { name: "Select all" }).click();
    await page.getByText("where greedy is 0", { exact: false }).filter({ hasNotText: "intervals" }).waitFor();
  }),
);
