// Keys and clicks reach what they are meant for, and messages last as long as their cause.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { LEGAL, PHONE, fitsWidth, inBrowser, moves, newGame, retype, status } from "./support.js";

async function openFirstOf(page, text) {
  await page.getByRole("button", { name: "Open…" }).click();
  await page.locator("dialog[open]").waitFor();
  await page
    .getByLabel("A record file")
    .setInputFiles({ name: "games.ogn", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.getByLabel("Which of its games").waitFor();
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.locator("dialog[open]").waitFor({ state: "hidden" });
}

test(
  "after a game or a judge is chosen the arrows walk through the moves, and a judge that has gone keeps its name",
  inBrowser(
    async ({ page, address, runs, train }) => {
      await once(train("own", "run.iterations=1"), "exit");
      await page.goto(`${address}#/analyse`);
      await openFirstOf(page, "1. D e *\n\n1. E f 2. A *\n");
      const [games, judge] = [page.getByLabel("Game of the file"), page.getByLabel("Judge", { exact: true })];
      await games.press("ArrowDown");
      await page.waitForURL(/moves=EfA&at=0/);
      await page.keyboard.press("ArrowRight");
      await page.waitForURL(/moves=EfA&at=1/);
      await judge.focus();
      await judge.selectOption("own");
      await page.keyboard.press("End");
      await page.waitForURL(/moves=EfA$/);
      assert.deepEqual([await games.inputValue(), await judge.inputValue()], ["1", "own"]);

      await page.getByLabel("The judge's checkpoint").waitFor();
      rmSync(join(runs, "own"), { recursive: true });
      await judge.focus();
      await judge.locator("option:checked", { hasText: "own (gone)" }).waitFor({ state: "attached" });
      await page.keyboard.press("ArrowLeft");
      await page.locator(".notice", { hasText: "own" }).waitFor();
      await judge.selectOption("");
      await page.locator(".lines tr").first().waitFor();
    },
    { mayFail: true },
  ),
);

test(
  "a comment in a large file is not stored at every key, and is not lost",
  inBrowser(async ({ page, address }) => {
    await page.goto(`${address}#/analyse`);
    await openFirstOf(page, `1. D e {${"word ".repeat(50)}} *\n\n`.repeat(3200));
    await page.waitForURL(/moves=De/);
    await page.evaluate(() => {
      const { setItem } = Storage.prototype;
      globalThis.large = 0;
      Storage.prototype.setItem = function (key, text) {
        globalThis.large += text.length > 800_000;
        setItem.call(this, key, text);
      };
    });
    await retype(page.getByLabel("Comment", { exact: true }), "a comment of thirty or so keys");
    assert.ok((await page.evaluate(() => globalThis.large)) < 20);
    await page.reload();
    await page.locator(".notation", { hasText: "a comment of thirty or so keys" }).waitFor();
  }),
);

test(
  "every proven move has its line, and toguz kumalak's moves have their numbers",
  inBrowser(async ({ page, address, ask }) => {
    for (const game of [
      { rules: "kboo { houses = 4, seeds = 2 }" },
      { rules: "kalah { houses = 4 }" },
      { rules: "ayo" },
    ]) {
      const { moves: branches } = await ask("analyse", { game, ms: 1500 });
      assert.deepEqual(
        branches.filter(({ line, ends }) => line.length < 2 && !ends),
        [],
      );
    }
    await page.goto(`${address}#/analyse?rules=toguz&moves=Ii`);
    await page.locator(".tags", { hasText: "Toguz kumalak" }).waitFor();
    assert.deepEqual(
      await page
        .locator(".move")
        .allInnerTexts()
        .then((texts) => texts.map((text) => /9[Ii]/.exec(text)?.[0])),
      ["9I", "9i"],
    );
    assert.match(await page.locator(".lines th").first().textContent(), /^\d[A-I]$/);
  }),
);

test(
  "the guide keeps the keyboard and its place, and shows every lesson",
  inBrowser(
    async ({ page, address }) => {
      await page.goto(`${address}#/play?guide`);
      await status(page, "1 of 8");
      await page.keyboard.press("a");
      await status(page, "2 of 8");
      await page.keyboard.press("Enter");
      await page.keyboard.press("c");
      await status(page, "3 of 8");
      await page.keyboard.press("Enter");
      await status(page, "4 of 8");
      await page.reload();
      await status(page, "4 of 8");
    },
    { reducedMotion: "no-preference" },
  ),
);

test(
  "a refusal during the opponent's turn ends with that turn, and a hanging server is told of",
  inBrowser(async ({ page, address }) => {
    let answer;
    const held = new Promise((resolve) => (answer = resolve));
    await page.route("**/api/move", (route) => held.then(() => route.continue()), { times: 1 });
    await page.goto(address);
    await status(page, "Your move");
    await page.keyboard.press("c");
    await page.getByText("The server is slow to answer").waitFor();
    answer();
    for (let key = 0; key < 10 && (await moves(page)).length < 3; key++) {
      await page.keyboard.press("a");
      await page.waitForTimeout(300);
    }
    assert.match(await moves(page), /^C.A/);
    await page.keyboard.press("b");
    await status(page, "Your move");
    assert.equal(await page.locator(".notice:visible, #overdue:visible").count(), 0);
  }),
);

test(
  "a slow click is not lost when the rules form changes under it",
  inBrowser(
    async ({ page, address }) => {
      await page.goto(address);
      await page.getByRole("button", { name: "New game" }).click();
      await page.getByText("Edit the rules").click();
      await retype(page.getByLabel("Laps", { exact: true }), "9");
      const box = page.getByLabel("Sow bank");
      await box.hover();
      const before = await box.boundingBox();
      await page.mouse.down();
      await page.waitForTimeout(400);
      assert.deepEqual(await box.boundingBox(), before);
      await page.mouse.up();
      assert.ok(await box.isChecked());
    },
    { mayFail: true },
  ),
);

test(
  "a verdict says what it could not judge",
  inBrowser(async ({ page, address }) => {
    // The answer is cut inside the page, since Firefox's driver cannot send a request's body again.
    await page.addInitScript(() => {
      const ask = window.fetch;
      window.fetch = async (url, options) => {
        const response = await ask(url, options);
        if (!String(url).endsWith("api/review")) return response;
        const lines = (await response.text()).trim().split("\n");
        return new Response(`${lines[0]}\n${lines.at(-1)}\n`);
      };
    });
    await page.goto(address);
    await newGame(page, "kboo", "person", { Houses: "2", Seeds: "1" });
    await page.locator("h2", { hasText: "houses = 2" }).waitFor();
    while (!(await page.locator(".verdict").count())) {
      const made = await moves(page);
      await page.locator(LEGAL).last().click();
      await page.locator(".move").nth(made.length).waitFor();
    }
    await page.getByText("There was time to go over moves 1 to 1 only").waitFor();
    assert.equal(await page.getByText("without a hint").count(), 0);
  }),
);

test(
  "with large text on a phone every view fits, and no name of a captured hole covers another",
  inBrowser(async ({ page, address, train }) => {
    await once(train("own", "run.iterations=1"), "exit");
    for (const [view, part] of [
      ["play", ".hole"],
      ["play?guide", ".lesson"],
      ["analyse", ".lines tr"],
      ["training", ".run"],
    ]) {
      await page.goto(`${address}#/${view}`);
      await page.evaluate(() => (document.documentElement.style.fontSize = "28px"));
      await page.locator(part).first().waitFor();
      await fitsWidth(page);
    }
    await page.goto(`${address}#/analyse?rules=sora`);
    await page.locator(".lines tr").first().waitFor();
    const isInside = (hole) => {
      hole.classList.add("weg");
      const { top, bottom } = getComputedStyle(hole, "::after");
      return parseFloat(top) >= 0 && parseFloat(bottom) >= 0;
    };
    for (const hole of await page.locator(".hole").all()) assert.ok(await hole.evaluate(isInside));
  }, PHONE),
);
