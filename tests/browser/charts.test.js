import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { LOSS, STRENGTH, drawn, values, writeRun } from "./charts.js";
import { LAPTOP, PHONE, downloaded, fitsWidth, inBrowser, tap } from "./support.js";

/** Waits until the loss chart's canvas shows the colour in which each run's latest value is written. */
function painted(page) {
  return page.waitForFunction((chart) => {
    const canvas = document.querySelector(`${chart} canvas`);
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const colours = new Set();
    for (let at = 0; at < data.length; at += 4) colours.add(`rgb(${data.slice(at, at + 3).join(", ")})`);
    const values = [...document.querySelectorAll(`${chart} .latest span`)];
    return values.every((value) => colours.has(getComputedStyle(value).color));
  }, LOSS);
}

/** The share of a chart's canvas that is painted faintly, as a band is. */
function shaded(page, chart) {
  return page.$eval(`${chart} canvas`, (canvas) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, at) => at % 4 === 3 && alpha > 30 && alpha < 50).length / (data.length / 4);
  });
}

test(
  "the keys and a tap show each run's nearest point, and the curves follow the theme",
  inBrowser(async ({ page, address, runs }) => {
    const config = (batch) => `learner.batch = ${batch}\nreplay.records = "${"long/".repeat(30)}${batch}.ogn"`;
    writeRun(join(runs, "long"), { 1: 9, 20: 7, 39: 6, 40: 5 }, config(8));
    writeRun(join(runs, "short"), { 10: 8 }, config(16));
    await page.goto(`${address}#/training`);
    await drawn(page, 2);
    const area = page.locator(`${LOSS} .area`);
    await area.focus();
    assert.deepEqual(await values(page), ["5 long, iteration 40", "8 short, iteration 10"]);
    await page.keyboard.press("ArrowLeft");
    assert.deepEqual(await values(page), ["6 long, iteration 39", "8 short, iteration 10"]);
    await area.blur();
    assert.deepEqual(await values(page), []);
    await tap(area);
    assert.deepEqual(await values(page), ["7 long, iteration 20", "8 short, iteration 10"]);
    await fitsWidth(page);
    assert.ok(await page.$eval(".differences", (table) => table.scrollWidth <= table.clientWidth));

    await painted(page);
    await page.getByRole("button", { name: "Switch between light and dark" }).click();
    await drawn(page, 2);
    await painted(page);
  }, PHONE),
);

test(
  "a mean is called one, zooming shows single iterations, and the data and the picture can be saved",
  inBrowser(async ({ page, address, runs }) => {
    const line = (_, at) => [at + 1, { loss_policy: at + 1, val_loss_policy: 2 * at + 2 }];
    writeRun(join(runs, "=long"), Object.fromEntries(Array.from({ length: 3002 }, line)));
    await page.goto(`${address}#/training`);
    await drawn(page, 2);
    const { x, y, width } = await page.locator(`${LOSS} .u-over`).boundingBox();
    await page.mouse.move(x + width / 2, y + 20);
    const [, value, from, to] = /^(\d+) =long, mean over iterations ([\d,]+) to ([\d,]+)$/.exec(
      (await values(page))[0],
    );
    assert.deepEqual(
      [from, to].map((text) => text.replace(",", "") - value),
      [-2, 2],
    );
    assert.match((await values(page))[1], /=long, held out, mean/);

    await page.mouse.down();
    await page.mouse.move(x + 0.6 * width, y + 20, { steps: 3 });
    await page.mouse.up();
    await page.locator(`${LOSS} .values`, { hasText: /=long, iteration 1,[5-8]\d\d/ }).waitFor();
    assert.equal(await page.locator(`${LOSS} .latest`).textContent(), "3002 (held out 6004)");
    const { text } = await downloaded(page, "Download the data of Policy loss");
    assert.ok(text.startsWith("curve,held_out,iteration,mean_from,mean_to,value,low,high\n"));
    assert.ok(
      text.includes(`\n"'=long",false,1700,1700,1700,1700,,\n`) && text.includes(`",true,1700,1700,1700,3400,,\n`),
    );
    await page.getByRole("button", { name: "Zoom out" }).click();
    await drawn(page, 2, 600);

    const picture = async () => readFileSync((await downloaded(page, "Download a picture of Policy loss")).path);
    const plain = await picture();
    assert.equal(plain.toString("latin1", 1, 4), "PNG");
    await page.getByLabel("Log y").check();
    await page.waitForURL(/log=y/);
    assert.notDeepEqual(await picture(), plain);
  }, LAPTOP),
);

test(
  "smoothing evens a curve out without moving it",
  inBrowser(async ({ page, address, runs }) => {
    writeRun(join(runs, "zigzag"), Object.fromEntries(Array.from({ length: 100 }, (_, at) => [at + 1, at % 2])));
    await page.goto(`${address}#/training`);
    await drawn(page, 1);
    const picture = () => page.$eval(`${LOSS} canvas`, (canvas) => canvas.toDataURL());
    const rough = await picture();
    await page.getByLabel("Smoothing").fill("1");
    await page.waitForURL(/smoothing=1/);
    assert.notEqual(await picture(), rough);

    const smooth = async (ys) => {
      const { smoothed } = await import("./training/series.js");
      return smoothed(
        ys.map((y, x) => [x, x, x, y]),
        1,
      ).map((point) => point[3]);
    };
    assert.deepEqual(await page.evaluate(smooth, [0, 3, 0, 3, 0]), [0, 1, 2, 1, 0]);
    assert.deepEqual(await page.evaluate(smooth, [1, 2, 3, 4, 5]), [1, 2, 3, 4, 5]);
  }),
);

test(
  "a setting's strength is the mean of its seeds with their interval, and other scales are kept apart",
  inBrowser(async ({ page, address, runs }) => {
    const rated = (elo, scale = "kboo-1") => ({ elo, elo_error: 10, elo_scale: scale });
    const config = "run.iterations = 20";
    [90, 100, 110].forEach((elo, seed) =>
      writeRun(join(runs, `s/a.b=1/seed-${seed}`), { 10: rated(elo), 20: rated(elo + 100) }, config),
    );
    writeRun(join(runs, "s/a.b=1/seed-3"), { 10: rated(-500) }, config);
    writeRun(join(runs, "other"), { 10: rated(700, "oware-1"), 20: rated(700, "oware-1") });
    await page.goto(`${address}#/training?run=s/a.b=1&run=other`);
    await drawn(page, 1, 0, STRENGTH);
    await page.locator(`${STRENGTH} .area`).focus();
    // With three seeds whose standard deviation is 10, that is 4.3 × 10 / √3.
    assert.deepEqual(await values(page, STRENGTH), ["200 ± 25 a.b=1, mean of 3 seeds, iteration 20"]);
    assert.match(await page.locator(".scales").textContent(), /cannot be compared, so this leaves out other\./);
    await page.getByLabel("Scale").selectOption("oware-1");
    await page.locator(`${STRENGTH} .latest`, { hasText: "700 ± 10" }).waitFor();
    assert.ok((await shaded(page, STRENGTH)) > 0.1, "the band is drawn");
  }),
);

test(
  "200 runs are filtered, sorted, selected and remembered, and the charts stay in sight",
  inBrowser(async ({ page, address, runs }) => {
    for (let at = 1; at <= 200; at++) writeRun(join(runs, `${at % 50 ? "lr" : "batch"}-${at}`), { 1: at, 2: at / 2 });
    await page.goto(`${address}#/training`);
    await page.getByRole("button", { name: "Select all" }).click();
    await drawn(page, 200);
    const colours = await page.$$eval(".runs b", (names) => names.map((name) => getComputedStyle(name).color));
    assert.equal(new Set(colours).size, 200);
    await page.getByRole("checkbox", { name: "lr-199" }).uncheck();
    const { y } = await page.locator(LOSS).boundingBox();
    assert.ok(y >= 0 && y < page.viewportSize().height - 100, "ticking the last run has not scrolled the charts away");
    await drawn(page, 199);

    await page.getByRole("button", { name: "None" }).click();
    await page.getByLabel("Filter").fill("Batch");
    assert.deepEqual(await page.locator(".runs b").allTextContents(), [
      "batch-50",
      "batch-100",
      "batch-150",
      "batch-200",
    ]);
    await page.getByRole("button", { name: "Select all" }).click();
    await page.getByRole("link", { name: "Play" }).click();
    await page.getByRole("link", { name: "Training" }).click();
    await drawn(page, 4);
    assert.deepEqual(await page.locator(`${LOSS} .latest span`).allTextContents(), ["25", "50", "75", "100"]);
  }, LAPTOP),
);
