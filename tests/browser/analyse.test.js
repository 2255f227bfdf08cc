import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { counts, downloaded, inBrowser, moves, openRecord, program, status } from "./support.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const RECORD = `\ufeff[Variant "Kboo"]\r\n[South "${MARKUP}"]\r\n\r\nF {${MARKUP}} f C c D c E *\r\n`;
const BAD = '[Event "one"]\n\n1. A A *\n\n';
const OWN =
  '[Variant "Oware Abapa"]\n[South "Ama"]\n[North "Kofi"]\n[Annotator "Esi"]\n[Annotator "Yaw"]\n[Result "0-1"]\n' +
  '[Format "1"]\n\n1. F! {best} f (1... a {:)} 2. B (2. C)) 2. B (too slow) 0-1\n\n';
const LAST = '{last}\n[Event "three"]\n\nB *\n';

function comment(page) {
  return page.getByLabel("Comment", { exact: true });
}

test(
  "an imported record is judged, walked through, and outlasts a reload",
  inBrowser(async ({ page, address }) => {
    await page.goto(`${address}#/analyse`);
    await openRecord(page, { file: "a.ogn", text: RECORD });
    await page.locator(".move em", { hasText: "?" }).first().waitFor();
    assert.equal(await moves(page), "FfCcDcE");
    assert.ok((await page.locator(".evaluation i").count()) > 0);
    await page.locator(".comment", { hasText: MARKUP }).waitFor();
    assert.match(await page.locator(".tags").textContent(), /<img src=x/);
    assert.equal(await page.locator("main img").count(), 0);

    await page.locator(".move").first().click();
    await page.keyboard.press("ArrowRight");
    await page.waitForURL(/moves=FfCcDcE&at=2$/);
    await page
      .locator(".hole .badge", { hasText: /^[+−]0\.\d\d$/ })
      .first()
      .waitFor();
    const board = await counts(page);
    await page.reload();
    await status(page, "South to move");
    assert.deepEqual(await counts(page), board);

    await page.locator(".move em", { hasText: "?" }).first().waitFor();
    await page.keyboard.press("A");
    await page.keyboard.press("ArrowLeft");
    await page.locator(".variation .move").waitFor();
    await page.waitForURL(/moves=FfCcDcE&at=2$/);
    assert.ok((await page.locator(".main > .move em", { hasText: "?" }).count()) > 0, "the marks stay");
    const saved = await downloaded(page, "Save");
    assert.ok(saved.name === "a.ogn" && saved.text.includes(`{${MARKUP}} f 2. C (2. A) c`), saved.text);
  }),
);

test(
  "open, vary, save and compare: the file keeps all that it had, and gains the changes to each of its games",
  inBrowser(async ({ page, address }) => {
    const file = BAD + OWN + LAST;
    await page.goto(`${address}#/analyse`);
    await openRecord(page, { text: file });
    const choice = page.getByLabel("Which of its games");
    await choice.waitFor();
    assert.match(await choice.locator("option:disabled").textContent(), /game 1, line 3: move 2/);
    assert.match(await choice.locator("option:checked").textContent(), /Ama – Kofi, 0-1, 3 moves/);
    await page.getByRole("button", { name: "Open", exact: true }).click();
    await page.locator(".tags", { hasText: "result as 0-1" }).waitFor();
    assert.equal(await moves(page), "FfaBCB");
    assert.equal((await downloaded(page, "Save")).text, file);

    // One move after the game's end, a variation of two moves, and a comment on it.
    for (const key of ["c", "Home", "ArrowRight", "b", "A"]) await page.keyboard.press(key);
    await page.waitForURL(/moves=FbA$/);
    await comment(page).fill("worth a try");
    await page.getByRole("button", { name: "Move the variation up" }).click();
    await page.getByRole("button", { name: "Move the variation up" }).waitFor({ state: "hidden" });
    await page.locator(".main > .move").first().click();
    await page.waitForURL(/moves=FfB&at=1$/);
    assert.equal(await page.getByRole("button", { name: "Delete from here" }).count(), 0);
    assert.equal(await comment(page).inputValue(), "best");
    await comment(page).fill("good");
    await page.getByLabel("Game of the file").selectOption("2");
    await page.locator(".tags", { hasText: "three" }).waitFor();
    await comment(page).fill("a short one");
    await page.reload();

    const saved = await downloaded(page, "Save");
    const varied = "1. F! {good} f (1... b 2. A {worth a try}) (1... a {:)} 2. B (2. C)) 2. B (too slow) (2. B c) 0-1";
    const flat = (text) => text.replace(/\s+/g, " ");
    assert.ok(flat(saved.text).startsWith(flat(BAD + OWN.replace(/1\. F.*/, varied))), saved.text);
    assert.match(saved.text, /\n\n\{last\}\n.*\[Event "three"\].*\{a short one\} 1\. B \*\n/s);
    const { games } = JSON.parse(
      execFileSync(program("kboo"), ["replay", saved.path, "--number", "2", "--json"], { stdio: "pipe" }),
    );
    assert.deepEqual([games[0].moves, games[0].stated_result], ["FfB", "0-1"]);
  }),
);

test(
  "pasted moves are saved with their rules",
  inBrowser(async ({ page, address }) => {
    await page.goto(`${address}#/analyse?rules=oware`);
    await openRecord(page, { text: "F f B e" });
    await page.waitForURL(/moves=FfBe/);
    assert.match((await downloaded(page, "Save")).text, /^\[Variant "oware/i);
  }),
);

test(
  "changes that are not saved are not given up unasked",
  inBrowser(async ({ page, address }) => {
    await page.goto(`${address}#/analyse?moves=Ff`);
    await comment(page).fill("mine");
    page.once("dialog", (question) => question.dismiss());
    await page.goto(`${address}#/analyse?moves=Aa`);
    await page.waitForURL(/moves=Ff$/);
    assert.equal(await comment(page).inputValue(), "mine");
    page.once("dialog", (question) => question.accept());
    await page.getByRole("button", { name: "Delete from here" }).click();
    await page.waitForURL(/moves=F$/);
    await openRecord(page, { text: "B b" });
    await page.waitForURL(/moves=Bb$/);
  }),
);

test(
  "a game that was kept in the browser as one line is still there",
  inBrowser(async ({ page, address }) => {
    const record = {
      setup: { rules: "oware", position: "", moves: "Ff" },
      tags: [["South", "Ama"]],
      comments: [[1, "bold"]],
    };
    await page.goto(address);
    await page.evaluate((text) => localStorage.setItem("kboo.1.record", text), JSON.stringify(record));
    await page.goto(`${address}#/analyse`);
    assert.match((await downloaded(page, "Save")).text, /"oware".*\[South "Ama"\].*1\. F \{bold\} f/s);
  }),
);

test(
  "every move that `kboo solve` proves at once is shown with its margin",
  inBrowser(async ({ page, address }) => {
    const solve = (game, ...words) =>
      JSON.parse(
        execFileSync(program("kboo"), ["solve", "--game", game, "--json", "--threads", "1", ...words], {
          stdio: "pipe",
        }),
      );
    await page.goto(`${address}#/analyse`);
    for (const [game, position, separator] of [
      ["kboo", "0-2-1-0-0-1-1-0-0-0-0-0-21-22-N", " "],
      ["kboo", "1-0-2-1-1-0-1-1-0-0-1-0-21-19-N", "–"],
      ["kalah", "1-0-2-3-1-0-1-3-0-2-1-1-17-16-N", ", "],
      ["oware", "0-0-0-0-1-1-0-1-0-0-0-1-22-22-S", "-"],
    ]) {
      await page.getByRole("button", { name: "Open…" }).click();
      await page.locator("dialog[open]").waitFor();
      await page.getByLabel("A record file").setInputFiles({
        name: "a.txt",
        mimeType: "text/plain",
        buffer: Buffer.from(position.replaceAll("-", separator)),
      });
      await page.getByLabel("Game", { exact: true }).selectOption(game);
      await page.getByRole("button", { name: "Open", exact: true }).click();
      await page.waitForURL(new RegExp(`rules=${game}&position=${position}`));
      await page.getByText("Solved").waitFor();
      const whole = solve(game, "--position", position);
      const best = await page.locator(".lines tr:has(.best) th").allTextContents();
      assert.equal(best.sort().join(""), whole.best);
      for (const row of await page.locator(".lines tr").all()) {
        const next = solve(game, "--position", position, "--moves", await row.locator("th").textContent());
        const margin = next.position.at(-1) === position.at(-1) ? next.margin : -next.margin;
        const shown = margin === 0 ? "Draw" : `${margin > 0 ? "Win" : "Loss"} ${Math.abs(margin)}`;
        assert.equal(await row.locator(".badge.proven").textContent(), shown);
      }
    }

    // After f the seeds can circle for long. The solver soon proves the loss, but not its margin.
    await page.goto(`${address}#/analyse?rules=oware&position=0-0-0-0-1-1-1-0-0-0-0-1-22-22-N`);
    await page.locator(".lines .badge.proven", { hasText: /^Loss$/ }).waitFor();
    await page.locator(".lines .badge.proven", { hasText: /^Win 4$/ }).waitFor();
  }),
);

test(
  "a network of one's own can judge, and does so unasked where no champion fits the rules",
  inBrowser(async ({ page, address, runs, train }) => {
    await once(train("small", "game.houses=5", "run.iterations=2", "run.history_every=1"), "exit");
    await once(train("usual", "run.iterations=1"), "exit");
    cpSync(join(runs, "usual/latest.safetensors"), join(runs, "best.safetensors"));
    const judged = async (work, judge) => {
      // Firefox's driver does not tell a request's body.
      const isAsked = (route) => (response) =>
        response.url().endsWith(route) &&
        (process.env.FIREFOX || response.request().postData().includes(JSON.stringify(judge)));
      const [analysis, review] = await Promise.all([
        page.waitForResponse(isAsked("analyse")),
        page.waitForResponse(isAsked("review")),
        work(),
      ]);
      assert.deepEqual([analysis.status(), review.status()], [200, 200]);
    };
    await judged(() => page.goto(`${address}#/analyse?rules=kboo { houses = 5 }&moves=A`), { run: "small" });
    await judged(() => page.getByLabel("The judge's checkpoint").selectOption("1"), { run: "small", iteration: 1 });

    await page.goto(`${address}#/analyse?rules=kboo&moves=A`);
    const judge = page.getByLabel("Judge", { exact: true });
    await judge.locator("option", { hasText: "usual" }).waitFor({ state: "attached" });
    assert.deepEqual(await judge.locator("option").allTextContents(), ["The champion", "usual", "best.safetensors"]);
    await judged(() => judge.selectOption("best.safetensors"), { run: "best.safetensors" });
  }),
);

test(
  "a closed tab stops its search",
  inBrowser(async ({ page, address, ask }) => {
    await page.goto(`${address}#/analyse`);
    await page.getByText("Thinking").waitFor();
    assert.equal((await ask("status", {})).searches, 1);
    await page.close();
    // Left alone, it would think for 30 seconds.
    for (let tries = 0; (await ask("status", {})).searches > 0; tries++) {
      assert.ok(tries < 100);
      await setTimeout(100);
    }
  }),
);

test(
  "no tab replaces the unsaved work of another",
  inBrowser(async ({ page, context, address }) => {
    const open = async (tab) => {
      await tab.goto(`${address}#/analyse`);
      await status(tab, /to move/);
      return tab;
    };
    const play = async (tab, letter, text) => {
      await tab.keyboard.press(letter);
      await tab.locator(".move", { hasText: letter }).waitFor();
      if (text) await comment(tab).fill(text);
      return tab;
    };
    const tabs = [await open(page), await open(await context.newPage()), await open(await context.newPage())];
    await play(tabs[0], "A", "first thought");
    await play(tabs[1], "B", "second thought");
    await play(tabs[2], "C");
    for (const tab of tabs) await tab.close();

    const later = await open(await context.newPage());
    await later.locator(".comment", { hasText: "second thought" }).waitFor();
    await later.getByRole("button", { name: /first thought/ }).click();
    await later.locator(".comment", { hasText: "first thought" }).waitFor();
    await downloaded(later, "Save");
    await later.locator("button.unsaved").waitFor({ state: "detached" });
    const last = await open(await context.newPage());
    await last.locator(".comment", { hasText: "second thought" }).waitFor();
    assert.equal(await last.locator(".shelf:visible").count(), 0, "what was saved is no longer offered");
  }),
);

test(
  "a changed game without tags does not swallow the next",
  inBrowser(async ({ page, address }) => {
    await page.goto(`${address}#/analyse`);
    await openRecord(page, { text: "1. D *\n\n1. E *\n\n1. F *\n" });
    await page.getByLabel("Which of its games").waitFor();
    await page.getByRole("button", { name: "Open", exact: true }).click();
    await page.locator(".move", { hasText: "D" }).waitFor();
    await comment(page).fill("mine");
    const { path, text } = await downloaded(page, "Save");
    const { games } = JSON.parse(execFileSync(program("kboo"), ["replay", path, "--json"]));
    assert.ok(games.length === 3 && text.includes("{mine} *") && text.endsWith("1. E *\n\n1. F *\n"), text);
  }),
);
