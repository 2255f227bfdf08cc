// Refusals, failed requests, and input that comes too fast.

import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  LAPTOP,
  LEGAL,
  PHONE,
  counts,
  inBrowser,
  moves,
  newGame,
  noticeInSight,
  openRecord,
  status,
  retype,
} from "./support.js";

function tryAgain(page) {
  return page.getByRole("button", { name: "Try again" }).click();
}

function listed(page, count) {
  return page.waitForFunction((count) => document.querySelectorAll(".move").length === count, count);
}

for (const [name, screen] of Object.entries({ laptop: LAPTOP, phone: PHONE })) {
  test(
    `refusals are in sight, once, and go when they are mended, on a ${name}`,
    inBrowser(
      async ({ page, address }) => {
        await page.goto(address);
        await newGame(page, "kboo", "level=1", { Rows: "4" });
        const refusal = await noticeInSight(page, "Rows");
        assert.doesNotMatch(await refusal.textContent(), /`|game\.|the rules:| = /);
        await retype(page.getByLabel("Rows", { exact: true }), "2");
        await page.keyboard.press("Tab");
        await refusal.waitFor({ state: "hidden" });
        await retype(page.getByLabel("Rounds", { exact: true }), "4000");
        await page.getByRole("button", { name: "Start" }).click();
        await noticeInSight(page, "Rounds must be");
        await page.getByRole("button", { name: "Cancel" }).click();
        await page.locator('.hole[data-letter="a"]').click({ force: true });
        await noticeInSight(page, "Hole a is North's");

        await page.goto(`${address}#/analyse?moves=Ff`);
        await openRecord(page, { file: "bad.ogn", text: "1. A A" });
        await noticeInSight(page, "move 2");
        await page.getByRole("button", { name: "Open", exact: true }).click();
        await noticeInSight(page, "move 2");
        await page.getByRole("button", { name: "Cancel" }).click();
        assert.equal(await moves(page), "Ff");
        await page.goto(`${address}#/analyse?moves=FF`);
        await noticeInSight(page, "The address holds no game");
      },
      { ...screen, mayFail: true },
    ),
  );
}

test(
  "fast typing is played in order, and nothing after a refused move is",
  inBrowser(async ({ page, address }) => {
    await page.route("**/api/game", async (route) => {
      await new Promise((resolve) => setTimeout(resolve, 100));
      await route.continue();
    });
    await page.goto(`${address}#/analyse`);
    await status(page, "South to move");
    await page.keyboard.type("FfCcDcE");
    await page.waitForURL(/moves=FfCcDcE$/);
    await page.keyboard.type("aBBbb");
    await noticeInSight(page, "Hole B is South's. North can play");
    await page.keyboard.press("ArrowLeft");
    await page.waitForURL(/at=8$/);
    assert.equal(await moves(page), "FfCcDcEaB");

    await page.goto(`${address}#/play`);
    await status(page, "Your move");
    await page.keyboard.type("cde");
    await noticeInSight(page, "not yet your turn");
    await listed(page, 2);
    await status(page, "Your move");
    assert.match(await moves(page), /^C[a-f]$/);
    await newGame(page, "kalah", "person");
    await status(page, "South to move");
    await page.keyboard.type("CFaB");
    await listed(page, 4);
    assert.equal(await moves(page), "CFaB");
  }),
);

test(
  "where the mover owns both, an unplayable `a` does not play `A`",
  inBrowser(async ({ page, address }) => {
    const setup = { rules: "gabata-houses", position: "4-4-4-4-4-4-0-4-4-4-4-8-0-0-S-2-7-28-20-_", moves: "" };
    await page.goto(`${address}#/play`);
    await status(page, "Your move");
    await page.evaluate((text) => sessionStorage.setItem("kboo.1.game", text), JSON.stringify({ setup }));
    await page.reload();
    await status(page, "Your move");
    await page.keyboard.press("a");
    await noticeInSight(page, "Hole a is empty");
    assert.equal(await moves(page), "");
  }),
);

test(
  "the click that skips a sowing plays nothing",
  inBrowser(
    async ({ page, address }) => {
      await page.goto(address);
      await newGame(page, "ayo", "person");
      await status(page, "South to move");
      await page.locator(LEGAL).first().click();
      await status(page, "South sows");
      await page.locator('.hole[data-letter="b"]').hover({ force: true });
      await page.mouse.down();
      await status(page, "North to move");
      assert.equal(await page.locator(`${LEGAL}[data-letter="b"]`).count(), 1);
      await page.mouse.up();
      // Inputs are carried out in order, so any move would come before this refusal.
      await page.keyboard.press("z");
      await noticeInSight(page, "No hole is called z");
      assert.equal(await moves(page), "A");
    },
    { reducedMotion: "no-preference" },
  ),
);

test(
  "while the server is away nothing changes, and each thing can be tried again",
  inBrowser(
    async ({ page, address, stopServer }) => {
      await page.goto(address);
      await newGame(page, "kboo", "person");
      await status(page, "South to move");
      await page.keyboard.type("FfCc");
      await listed(page, 4);
      let restart = await stopServer();
      for (let presses = 0; presses < 3; presses++) {
        await page.getByRole("button", { name: "Undo" }).click();
        await noticeInSight(page, "does not answer");
      }
      assert.equal(await moves(page), "FfCc");
      await restart();
      await tryAgain(page);
      await listed(page, 3);
      await page.locator('.hole[data-letter="a"]').click();
      await listed(page, 4);
      assert.equal(await moves(page), "FfCa");

      await page.getByRole("link", { name: "Analyse" }).last().click();
      await page.getByText("Thinking").waitFor();
      const board = await counts(page);
      restart = await stopServer();
      await noticeInSight(page, "does not answer");
      await page.keyboard.press("ArrowLeft");
      await page.locator(".stage .notice", { hasText: "does not answer" }).waitFor();
      assert.deepEqual(
        [await counts(page), await page.locator(".move[aria-current] small").textContent()],
        [board, "4"],
      );
      await restart();
      await page.locator(".stage").getByRole("button", { name: "Try again" }).click();
      await page.waitForURL(/at=3$/);
      await page.getByText("Thinking").waitFor();
      assert.equal(await page.locator(".notice:not(:empty)").count(), 0);

      restart = await stopServer();
      await page.getByRole("link", { name: "Training" }).click();
      // Until the view is left, its search tells of the lost server in the same words.
      await page.locator(".stage").waitFor({ state: "detached" });
      await noticeInSight(page, "does not answer");
      await restart();
      await tryAgain(page);
      await page.getByText("No runs yet").waitFor();
    },
    { ...LAPTOP, mayFail: true },
  ),
);

test(
  "a lost reply and a lost review are told of, and can be tried again",
  inBrowser(
    async ({ page, address }) => {
      await page.goto(address);
      await newGame(page, "kboo", "level=1", { Houses: "2", Seeds: "1" });
      await page.locator("h2", { hasText: "houses = 2" }).waitFor();
      for (const route of ["move", "review"]) await page.route(`**/api/${route}`, (lost) => lost.abort(), { times: 1 });
      await page.locator(LEGAL).first().click();
      await status(page, "held up");
      await tryAgain(page);
      await status(page, /Your move|win|draw/);
      while (await page.locator(LEGAL).count()) {
        const made = (await moves(page)).length;
        await page.locator(LEGAL).first().click();
        await page.locator(".move").nth(made).waitFor();
        await status(page, /Your move|win|draw/);
      }
      await noticeInSight(page, "does not answer");
      assert.equal(await page.getByText("Going over").count(), 0);
      await tryAgain(page);
      await page.getByText("You played like").waitFor();
    },
    { mayFail: true },
  ),
);

test(
  "a stale tab does not overwrite the kept game by loading",
  inBrowser(async ({ page, context, address }) => {
    const open = async (tab) => {
      await tab.goto(address);
      await status(tab, /move/);
      return tab;
    };
    await newGame(await open(page), "kboo", "person");
    await status(page, "South to move");
    const stale = await open(await context.newPage());
    await page.keyboard.type("Ff");
    await listed(page, 2);
    await stale.reload();
    await status(stale, /move/);
    assert.deepEqual([await moves(stale), await moves(await open(await context.newPage()))], ["", "Ff"]);
  }),
);

test(
  "a damaged checkpoint is named, is not offered, and ends no game",
  inBrowser(
    async ({ page, address, runs, train }) => {
      await once(train("mine", "run.iterations=2", "run.history_every=1"), "exit");
      await once(train("bare", "run.iterations=1"), "exit");
      writeFileSync(join(runs, "mine/history/000001.safetensors"), "cut short");
      for (const name of ["latest", "history/000000", "history/000001"])
        writeFileSync(join(runs, `bare/${name}.safetensors`), "cut short");
      await page.goto(address);
      await page.locator(LEGAL).first().click();
      await listed(page, 2);
      const played = await moves(page);

      await page.goto(`${address}#/training`);
      await page.locator(".run .problem", { hasText: "mine/history/000001.safetensors" }).waitFor();
      assert.equal(
        await page.getByLabel("Checkpoint of mine").locator("option:disabled").textContent(),
        "Iteration 1 (damaged)",
      );
      await page.goto(`${address}#/play?run=mine&rules=kboo&iteration=1`);
      await page.getByText("mine, iteration 1 cannot be played").waitFor();
      await page.getByRole("link", { name: "Back to your game" }).click();

      await page.getByRole("button", { name: "New game" }).click();
      await page.locator("dialog[open]").waitFor();
      assert.deepEqual(await page.locator("optgroup option").allTextContents(), ["mine (kboo)"]);
      await page.getByLabel("Opponent").selectOption("run:mine");
      await page.getByLabel("Checkpoint", { exact: true }).selectOption("2");
      writeFileSync(join(runs, "mine/history/000002.safetensors"), "cut short");
      await page.getByRole("button", { name: "Start" }).click();
      await noticeInSight(page, "000002.safetensors");
      assert.equal(await moves(page), played);
    },
    { mayFail: true },
  ),
);

/** Holds back the requests of a route, and gives the function that lets them go on. */
async function holdBack(page, name) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/api/${name}`, async (route) => {
    await released;
    await route.continue().catch(() => {});
  });
  return release;
}

test(
  "a key during loading, a double click and a cancelled dialog do no harm",
  inBrowser(async ({ page, address }) => {
    page.on("dialog", (dialog) => dialog.accept());
    let release = await holdBack(page, "networks");
    await Promise.all([page.waitForRequest("**/api/networks"), page.goto(`${address}#/analyse`)]);
    await page.keyboard.press("ArrowRight");
    release();
    await status(page, "South to move");

    await openRecord(page, { text: "1. F f (1... a) 2. C 0-1" });
    await page.locator(".variation .move").click();
    await page.waitForURL(/moves=Fa$/);
    release = await holdBack(page, "game");
    await page.getByRole("button", { name: "Delete from here" }).dblclick();
    release();
    await page.keyboard.press("End");
    await page.waitForURL(/moves=FfC$/);
    assert.equal(await moves(page), "FfC");

    release = await holdBack(page, "networks");
    await Promise.all([page.waitForRequest("**/api/networks"), openRecord(page, { text: "B b" })]);
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.locator("dialog[open]").waitFor({ state: "detached" });
    release();
    await page.keyboard.press("ArrowLeft");
    await page.waitForURL(/moves=FfC&at=2$/);
  }),
);

test(
  "what failed is not carried over to another game, judge or file",
  inBrowser(
    async ({ page, address, runs, train }) => {
      await once(train("mine", "run.iterations=1"), "exit");
      await page.goto(`${address}#/analyse`);
      await status(page, "South to move");
      await page.route("**/api/game", (route) => route.abort(), { times: 1 });
      await page.keyboard.press("A");
      await noticeInSight(page, "does not answer");
      await openRecord(page, { text: "B b" });
      await page.waitForURL(/moves=Bb$/);
      assert.equal(await page.getByRole("button", { name: "Try again" }).count(), 0);

      const judge = page.getByLabel("Judge", { exact: true });
      await page.route("**/api/checkpoints", (route) => route.abort(), { times: 1 });
      await judge.selectOption("mine");
      await noticeInSight(page, "does not answer");
      assert.equal(await judge.inputValue(), "");
      await tryAgain(page);
      await page.getByLabel("The judge's checkpoint").waitFor();
      assert.equal(await judge.inputValue(), "mine");

      const file = join(runs, "game.ogn");
      writeFileSync(file, "1. A A");
      await page.getByRole("button", { name: "Open…" }).click();
      await page.locator("dialog[open]").waitFor();
      await page.getByLabel("A record file").setInputFiles(file);
      await noticeInSight(page, "move 2");
      rmSync(file);
      await page.getByRole("button", { name: "Open", exact: true }).click();
      await noticeInSight(page, "Choose it again");

      await page.goto(`${address}#/play?level=99`);
      await page.getByText("There are levels from 1 to").waitFor();
    },
    { mayFail: true },
  ),
);

test(
  "a game under way outlasts a new game in another tab",
  inBrowser(async ({ page, context, address }) => {
    const open = async (tab) => {
      await tab.goto(address);
      await status(tab, /move/);
      return tab;
    };
    const play = async (tab, game, letters) => {
      await newGame(tab, game, "person");
      await status(tab, "South to move");
      await listed(tab, 0);
      await tab.keyboard.type(letters);
      await listed(tab, 2);
      return tab;
    };
    await play(await open(page), "kboo", "Ff");
    const second = await play(await open(await context.newPage()), "oware", "Aa");
    await second.getByRole("button", { name: "Kboo, 2 moves" }).waitFor();
    await Promise.all([page.close(), second.close()]);
    const later = await open(await context.newPage());
    assert.equal(await moves(later), "Aa");
    await Promise.all([later.waitForEvent("load"), later.getByRole("button", { name: "Kboo, 2 moves" }).click()]);
    await listed(later, 2);
    assert.equal(await moves(later), "Ff");
  }),
);
