import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, cpSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { LOSS, STRENGTH, drawn } from "./charts.js";
import { inBrowser } from "./support.js";

const SMALL = ["game.houses=3", "selfplay.games=20"];

function entry(page, name, state) {
  return page
    .locator(".run", { has: page.getByText(name, { exact: true }) })
    .filter({ has: page.locator(`.state.${state}`) });
}

test(
  "a run is going while it is slow, and is told from one that was stopped, killed, failed or finished",
  inBrowser(async ({ page, address, runs, train }) => {
    await page.goto(`${address}#/training`);
    await page.getByText("trainer --config configs/kboo.toml").waitFor();
    const start = (...more) => train("live", ...SMALL, "run.history_every=2", ...more);
    let trainer = start("run.minutes=30");
    await entry(page, "live", "going")
      .getByText(/iteration \d+ · \d+% · \d+ min left/)
      .waitFor();
    await drawn(page, 2, await drawn(page, 2));
    const checkpoints = page.getByLabel("Checkpoint of live");
    await checkpoints.focus();
    await checkpoints
      .locator("option")
      .nth(await checkpoints.locator("option").count())
      .waitFor({ state: "attached" });

    // A trainer that is suspended is as silent as one in a long iteration.
    trainer.kill("SIGSTOP");
    const metrics = join(runs, "live/metrics.jsonl");
    utimesSync(metrics, new Date(Date.now() - 600_000), new Date(Date.now() - 600_000));
    await page.reload();
    await entry(page, "live", "going").waitFor();
    trainer.kill("SIGKILL");
    const last = JSON.parse(readFileSync(metrics, "utf8").trim().split("\n").at(-1)).iteration;
    await entry(page, "live", "killed")
      .getByText(`· iteration ${last.toLocaleString("en")} `)
      .waitFor();

    trainer = start("run.minutes=30");
    await entry(page, "live", "going").waitFor();
    trainer.kill("SIGINT");
    await entry(page, "live", "stopped").waitFor();

    train("short", ...SMALL, "run.iterations=2");
    await entry(page, "short", "finished").getByText("· iteration 2 ").waitFor();
    train("broken", ...SMALL, "selfplay.opponent=uci,command=false");
    await entry(page, "broken", "failed").locator(".problem", { hasText: "can be resumed" }).waitFor();
    train("wild", ...SMALL, "run.iterations=20", "learner.learning_rate=1", "learner.optimizer=adamw");
    await entry(page, "wild", "finished").locator(".warning", { hasText: "learner.learning_rate" }).waitFor();
  }),
);

test(
  "runs are compared, and a damaged one spoils only itself",
  inBrowser(async ({ page, address, runs, train }) => {
    const odd = "<img src=x> & #1";
    await once(train("plain", "run.iterations=3"), "exit");
    await once(train("tries/other", "run.iterations=3", "selfplay.simulations=8"), "exit");
    cpSync(join(runs, "plain"), join(runs, odd), { recursive: true });
    writeFileSync(join(runs, odd, "latest.safetensors"), "cut short");
    writeFileSync(join(runs, odd, "config.toml"), "[run");
    appendFileSync(join(runs, odd, "metrics.jsonl"), 'garbage\n{"iteration":4,"sec');

    await page.goto(`${address}#/training`);
    await drawn(page, 6);
    const problems = await page.locator(".runs .problem:not(:empty)").allTextContents();
    assert.equal(problems.length, 1);
    assert.match(problems[0], /use <img src=x> & #1\/latest.safetensors.*config.toml.*1 line of its metrics/s);
    assert.equal(await page.locator("main img").count(), 0);
    assert.deepEqual(await page.locator(".differences dt").allTextContents(), ["selfplay.simulations"]);

    await page.getByLabel("Curves by").selectOption("time");
    await page.getByRole("checkbox", { name: odd }).uncheck();
    await page.reload();
    await drawn(page, 4);
    await page.locator(`${LOSS} .area`).focus();
    assert.match(await page.locator(`${LOSS} .values`).textContent(), /^[\d.]+ plain, minute .* tries\/other, minute/);
  }),
);

test(
  "a sweep inside a run's folder is one entry, with a mean for each setting and the trainer's result",
  inBrowser(
    async ({ page, address, runs, train, stopServer }) => {
      await once(train("kboo", "run.iterations=2"), "exit");
      const sweep = ["--sweep=selfplay.simulations=16,8", "--seeds=2", "--games=10", "--think=nodes=8"];
      await once(train("kboo", "run.iterations=2", ...sweep), "exit");
      await once(train("kboo/aside", "run.iterations=1"), "exit");
      await page.goto(`${address}#/training?none`);
      await page.getByRole("checkbox", { name: "kboo: sweep of selfplay.simulations" }).check();
      const titles = [
        "kboo",
        "kboo: sweep of selfplay.simulations",
        "selfplay.simulations=8",
        "selfplay.simulations=16",
        "kboo/aside",
      ];
      assert.deepEqual(await page.locator(".runs b").allTextContents(), titles);
      await drawn(page, 2, 0, STRENGTH);

      const { table, settings, differences, verdict } = JSON.parse(readFileSync(join(runs, "kboo/sweep.json"), "utf8"));
      const number = (text) => Number(text.replace("−", "-"));
      assert.deepEqual(
        await page.locator(".result tbody th").allTextContents(),
        table.map((row) => row.player),
      );
      const elos = await page.locator(".result tbody th + td").allTextContents();
      elos.forEach((text, at) => assert.ok(Math.abs(number(text) - table[at].elo) <= 0.5));
      await page.locator(".result", { hasText: verdict }).waitFor();
      const [first, second, lead] = await page.locator(".result .leads td").allTextContents();
      assert.deepEqual([first, second], [differences[0].first, differences[0].second]);
      assert.ok(Math.abs(number(lead) - differences[0].elo) <= 0.5);
      for (const { setting, by_simulations: curve } of settings) {
        const mean = await page.locator(`${STRENGTH} .latest [title="${setting}, mean of 2 seeds"]`).textContent();
        assert.ok(Math.abs(number(mean.split(" ")[0]) - curve.at(-1).elo) <= 0.51, mean);
      }
      assert.deepEqual(await page.locator(".differences dt").allTextContents(), ["selfplay.simulations"]);
      await page.getByText("2 finished").first().click();
      await entry(page, "seed-2", "finished").waitFor();

      const restart = await stopServer();
      await page.locator(".training.stale").waitFor();
      await restart(join(runs, "kboo"));
      await page.getByRole("checkbox", { name: "aside", exact: true }).waitFor();
      assert.deepEqual((await page.locator(".runs > li > .head b").allTextContents()).slice(1), titles.slice(0, 2));
    },
    { mayFail: true },
  ),
);

test(
  "a sweep is going during its tournament, and unfinished if it is killed there",
  inBrowser(async ({ page, address, train }) => {
    const sweep = ["--sweep=selfplay.simulations=16,8", "--seeds=1", "--games=100000", "--think=nodes=5000"];
    const trainer = train("sweep", "run.iterations=1", ...sweep);
    await page.goto(`${address}#/training`);
    await page.locator(".sweep", { hasText: "are playing their tournament" }).locator(".state.going").waitFor();
    trainer.kill("SIGKILL");
    await page.locator(".sweep", { hasText: "No result yet" }).locator(".state.unfinished").waitFor();
  }),
);

test(
  "the time for which a run was stopped is not taken off the time left",
  inBrowser(async ({ runs, train, ask }) => {
    const listed = async (isWanted) => {
      for (;;) {
        const [run] = (await ask("runs", {})).runs;
        if (run && isWanted(run)) return run;
        await setTimeout(50);
      }
    };
    const trainer = train("live", ...SMALL, "run.minutes=30");
    await listed((run) => run.iteration > 0);
    trainer.kill("SIGSTOP");
    const yesterday = new Date(Date.now() - 86_400_000);
    utimesSync(join(runs, "live/metrics.jsonl"), yesterday, yesterday);
    assert.ok((await listed((run) => run.age > 80_000)).left > 1200);
  }),
);

test(
  "a run's games open in Analyse, from its first iteration to its last",
  inBrowser(async ({ page, address, train }) => {
    await once(train("short", ...SMALL, "run.iterations=3"), "exit");
    await page.goto(`${address}#/training`);
    await page.getByRole("link", { name: "Look at its games" }).click();
    await page.locator(".tags", { hasText: "Iteration 3" }).waitFor();
    assert.equal(await page.locator(".hole").count(), 6);
    await page.getByLabel("Game of the file").selectOption("0");
    await page.locator(".tags", { hasText: "Iteration 1" }).waitFor();
    await page.reload();
    await page.locator(".tags", { hasText: "Iteration 1" }).waitFor();
  }),
);
