import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import {
  LEGAL,
  PHONE,
  counts,
  downloaded,
  fitsWidth,
  inBrowser,
  moves,
  newGame,
  program,
  status,
  tap,
} from "./support.js";

/** Checks the board against what the server says of the listed moves. */
async function checkBoard({ page, ask }, rules) {
  const { holes } = await ask("game", { rules, moves: await moves(page) });
  assert.deepEqual(await counts(page), Object.fromEntries(holes.map((hole) => [hole.letter, hole.seeds])));
}

async function moveAndWait(page, next = /Your move|win|draw/) {
  const made = (await moves(page)).length;
  await page.locator(LEGAL).first().click();
  await page.locator(".move").nth(made).waitFor();
  await status(page, next);
}

test(
  "a whole game of Kboo against a run's checkpoint",
  inBrowser(async (app) => {
    const { page, address, train } = app;
    await once(train("mine", "run.iterations=4", "run.history_every=2"), "exit");
    await page.goto(`${address}#/training`);
    await page.getByLabel("Checkpoint of mine").selectOption("2");
    await page.getByRole("button", { name: "Play this checkpoint" }).click();
    await page.getByText("mine, iteration 2").waitFor();
    while (await page.locator(LEGAL).count()) await moveAndWait(page);
    await checkBoard(app, "kboo");
    await page.locator(".verdict", { hasText: /You played like level \d+ / }).waitFor();

    const told = execFileSync(program("kboo"), ["replay", (await downloaded(page, "Save")).path], { encoding: "utf8" });
    const [south, north] = await page.locator(".score tfoot td").allTextContents();
    assert.match(told, new RegExp(`Game over.*South ${south}, North ${north}`));
  }),
);

test(
  "a move on every other board, at phone width",
  inBrowser(
    async (app) => {
      const { page, address } = app;
      await page.goto(address);
      const boards = [
        ["kalah", "kalah", 12],
        ["gabata", "gabata", 18],
        ["gabata-houses", "gabata-houses", 12],
        ["sora", "sora", 32],
        ["toguz", "toguz", 18],
        ["oware", "oware { houses = 10, seeds = 3 }", 20, { Houses: "10", Seeds: "3" }],
      ];
      for (const [game, rules, holes, changes] of boards) {
        await newGame(page, game, "level=1", changes);
        await page.locator("h2", { hasText: `How to play ${game}` }).waitFor();
        await moveAndWait(page);
        assert.equal(await page.locator(".hole").count(), holes);
        await checkBoard(app, rules);
        await fitsWidth(page);
        assert.ok(await page.$eval(".hole small", (letter) => parseFloat(getComputedStyle(letter).fontSize) >= 12));
      }
    },
    { viewport: { width: 360, height: 740 } },
  ),
);

test(
  "preview, hint, undo and reload, by keyboard",
  inBrowser(async ({ page, address }) => {
    await page.goto(address);
    await status(page, "Your move");
    const first = await counts(page);
    while (!(await page.locator(".hole:focus").count())) await page.keyboard.press("Tab");
    assert.match(await page.locator(".hole:focus").getAttribute("aria-label"), /^A: 4 seeds, South's hole/);
    assert.equal(await page.locator(".hole.target").getAttribute("data-letter"), "E");
    await page.keyboard.press("c");
    await page.locator(".move").nth(1).waitFor();
    await status(page, "Your move");
    const [played, board] = [await moves(page), await counts(page)];
    assert.match(played, /^C[a-f]$/);

    await page.reload();
    await status(page, "Your move");
    assert.deepEqual([await moves(page), await counts(page)], [played, board]);
    await page.getByRole("button", { name: "Hint" }).press("Enter");
    await page.locator(`${LEGAL} .badge`, { hasText: "Hint" }).waitFor();
    await page.getByRole("button", { name: "Undo" }).press("Enter");
    await page.locator(".move").first().waitFor({ state: "detached" });
    assert.deepEqual(await counts(page), first);
  }),
);

test(
  "a relay is sown lap by lap, and can be skipped",
  inBrowser(
    async (app) => {
      const { page, address } = app;
      await page.goto(address);
      await newGame(page, "ayo", "person");
      await status(page, "South to move");
      const captions = await page.locator(".caption").evaluateHandle((caption) => {
        const seen = [];
        new MutationObserver(() => seen.push(caption.textContent)).observe(caption, { childList: true });
        return seen;
      });
      await page.locator(LEGAL).first().click();
      await status(page, "North to move");
      const laps = (await captions.jsonValue()).filter((text) => text.startsWith("Lap"));
      assert.deepEqual(laps.slice(0, 2), ["Lap 1", "Lap 2"]);
      await checkBoard(app, "ayo");

      await page.clock.install();
      await page.clock.pauseAt(Date.now() + 60_000);
      await page.locator(LEGAL).first().click();
      await status(page, "North sows");
      await page.getByRole("button", { name: "Skip" }).click();
      await page.clock.runFor(1);
      await status(page, "South to move");
      await checkBoard(app, "ayo");
    },
    { reducedMotion: "no-preference" },
  ),
);

test(
  "the guided game shows sowing, catching and the end, and leaves the kept game alone",
  inBrowser(async ({ page, address }) => {
    await page.goto(address);
    await page.getByRole("link", { name: "Learn it" }).waitFor();
    await moveAndWait(page);
    const played = await moves(page);
    await tap(page.getByRole("link", { name: "guided game" }));
    await tap(page.locator('.hole[data-letter="B"]'), { force: true });
    await page.getByText("this game goes on with A").waitFor();
    const told = [];
    for (let step = 1; step < 8; step++) {
      await tap(step % 2 ? page.locator(LEGAL) : page.getByRole("button", { name: "Show North's move" }));
      await status(page, `${step + 1} of 8`);
      told.push(await page.locator(".hole .badge", { hasText: "caught" }).allTextContents());
      await fitsWidth(page);
    }
    // These are the catches that the lesson's words speak of.
    assert.deepEqual(told, [[], [], [], ["2 caught"], ["3 caught"], [], ["2 caught", "3 caught"]]);
    assert.deepEqual(await page.locator(".score tfoot td").allTextContents(), ["10", "2"]);
    page.once("dialog", (question) => question.dismiss());
    await tap(page.getByRole("link", { name: "Play a real game" }));
    await status(page, "Your move");
    assert.equal(await moves(page), played);
  }, PHONE),
);

test(
  "moves that were hinted do not count for the level, also after an undo and a reload",
  inBrowser(async ({ page, address }) => {
    await page.goto(address);
    await newGame(page, "kboo", "level=1", { Houses: "3", Seeds: "2" });
    await page.locator("h2", { hasText: "houses = 3" }).waitFor();
    const hint = async () => {
      await page.getByRole("button", { name: "Hint" }).click();
      await page.locator(".badge", { hasText: "Hint" }).waitFor();
    };
    await hint();
    await moveAndWait(page);
    await page.getByRole("button", { name: "Undo" }).click();
    await page.locator(".move").first().waitFor({ state: "detached" });
    await page.reload();
    await moveAndWait(page);
    while (await page.locator(LEGAL).count()) {
      await hint();
      await moveAndWait(page);
    }
    await page.locator(".verdict", { hasText: "You made no choice without a hint" }).waitFor();
  }),
);

test(
  "a weg is its captor's, and a new round says which holes changed hands",
  inBrowser(async ({ page, address, ask }) => {
    await page.goto(`${address}#/analyse?rules=gabata-houses&moves=EfDcCb`);
    assert.match(await page.locator(".hole.weg.owner-1").last().getAttribute("aria-label"), /North's weg/);

    const game = { rules: "gabata-houses", moves: "" };
    let view = await ask("game", game);
    const owners = ({ holes }) => holes.map((hole) => hole.owner);
    const first = owners(view);
    while (String(owners(view)) === String(first)) {
      game.moves += view.holes[view.legal[0].hole].letter;
      view = await ask("game", game);
    }
    const changed = view.holes.filter((hole, at) => hole.owner !== first[at]);
    await page.goto(`${address}#/analyse?${new URLSearchParams(game)}`);
    const taken = `${["South", "North"][changed[0].owner]} takes over ${changed.map((hole) => hole.letter).join(", ")}.`;
    await page.locator(".told", { hasText: taken }).waitFor();

    // In Play that is still to be read after the computer has opened the new round.
    const setup = { rules: "gabata-houses", position: "", moves: "BcFfDbDcDdFaDaFaAcDfFcf" };
    const kept = JSON.stringify({ setup, seat: 0, opponent: { player: "level=1" } });
    await page.evaluate((kept) => sessionStorage.setItem("kboo.1.game", kept), kept);
    await page.goto(`${address}#/play`);
    await status(page, "Your move");
    await page.keyboard.press("A");
    await page.locator(".told", { hasText: /North takes over A, B\.\s+North plays/ }).waitFor();
  }),
);

test(
  "toguz is played by the numbers of its holes, and shows its tuzdyks",
  inBrowser(async ({ page, address }) => {
    await page.goto(`${address}#/analyse?rules=toguz&moves=FfIhB`);
    await status(page, "North to move");
    await page.keyboard.press("4");
    await page.locator(".told", { hasText: "making E a tuzdyk" }).waitFor();
    assert.match(await page.locator(".hole.weg").getAttribute("aria-label"), /^E: 0 seeds, North's tuzdyk/);
    assert.equal(await page.locator(".hole.weg small").textContent(), "5 E");
  }),
);
