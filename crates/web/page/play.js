// The view in which a person plays.

import { Refusal, ask, newestOnly, pause } from "./api.js";
import { Board } from "./board.js";
import { button, enable, fill, html, showProblem } from "./dom.js";
import { analysisAddress, saveRecord } from "./exchange.js";
import { MoveList } from "./moves.js";
import { newGameDialog, sitDown } from "./newgame.js";
import { opponentName } from "./opponent.js";
import { scoreTable, verdict } from "./result.js";
import { gameName, rulesInWords } from "./rules.js";
import { keep, recall } from "./saved.js";
import { sow } from "./sowing.js";
import { SEATS } from "./types.js";

/** @import { Sitting } from "./newgame.js" */
/** @import { Games, View } from "./types.js" */

/**
 * @param {HTMLElement} root
 * @param {URLSearchParams} query May name a `run`, its `rules` and an `iteration` to play.
 * @param {Games} games
 * @param {AbortSignal} lifetime
 */
export async function showPlay(root, query, games, lifetime) {
  const start = (/** @type {string} */ rules) => ({ rules, position: "", moves: "" });
  const fresh = sitDown(start(games.first), 0, { player: "level=3" });
  /** @type {Sitting} */
  let sitting = { ...fresh, ...recall("game") };
  let problem = "";
  const excuse = (/** @type {unknown} */ error) => {
    if (!(error instanceof Refusal)) throw error;
    problem = error.message;
  };
  const kept = await ask("game", sitting.setup, lifetime).catch(excuse);
  if (!kept) sitting = fresh;

  const [run, iteration] = [query.get("run"), query.get("iteration")];
  if (run !== null) {
    const opponent = { player: "checkpoint", run, iteration: iteration ? Number(iteration) : undefined };
    const game = start(query.get("rules") ?? games.first);
    const canPlay = await ask("move", { game, ms: 1, ...opponent }, lifetime).catch(excuse);
    const isUnderWay = kept && !kept.result && kept.movers.length > 1;
    if (canPlay && (!isUnderWay || confirm("Give up the game under way?"))) sitting = sitDown(game, 0, opponent);
    history.replaceState(null, "", "#/play");
  }
  await new Table(games, lifetime, sitting).begin(sitting, root);
  if (problem) showProblem(problem);
}

/** Without the sowing, a move stays on the board so long before the reply. */
const GLANCE_MS = 450;

class Table {
  #moves = new MoveList();
  #status = html("h2", { class: "status", role: "status" });
  #told = html("p", { class: "told", role: "log" });
  #end = html("div", { class: "stack" });
  #rules = html("div");
  #bars = [html("div", { class: "player" }), html("div", { class: "player" })];
  #analyse = html("a", { class: "button" }, "Analyse");
  #skipping = new AbortController();
  #skip = button("Skip", () => this.#skipping.abort(), { class: "skip", title: "Skips the sowing (Esc)" });
  #hint = button("Hint", () => this.#giveHint());
  #undo = button("Undo", () => this.#takeBack());
  #retry = button("Try again", () => this.begin(this.sitting), { class: "primary", hidden: true });
  #animate = html("input", { type: "checkbox", checked: recall("animate") ?? true });
  #mayMove = false;
  /** @type {number[]} The seat of each move that has not been taken back. */
  #movers = [];

  /**
   * @param {Games} games
   * @param {AbortSignal} lifetime
   * @param {Sitting} sitting
   */
  constructor(games, lifetime, sitting) {
    this.sitting = sitting;
    this.next = newestOnly(lifetime);
    this.signal = lifetime;
    this.board = new Board((letter) => this.#go(this.sitting.setup.moves + letter), lifetime);
    this.#animate.addEventListener("change", () => keep("animate", this.#animate.checked));
    const dialog = newGameDialog(games, lifetime, (chosen) => this.begin(chosen));
    const tags = () => SEATS.map((seat, at) => /** @type {[string, string]} */ ([seat, this.#name(at, "human")]));
    const actions = [
      button("New game", () => dialog.open(this.sitting), { class: "primary" }),
      this.#hint,
      this.#undo,
      this.#analyse,
      button("Save", () => saveRecord(this.sitting.setup, tags(), lifetime)),
    ];
    const switchLabel = html("label", { class: "switch" }, this.#animate, "Animate");
    const under = html("div", { class: "under" }, this.board.caption, this.#skip, switchLabel);
    const stage = html("div", { class: "stage" }, this.#bars[0], this.board.element, this.#bars[1], under);
    const game = [this.#status, this.#retry, this.#end, html("div", { class: "actions" }, ...actions), this.#told];
    const side = html("section", { class: "card stack side", "aria-label": "The game" }, ...game, this.#moves.element);
    const about = html("section", { class: "card below", "aria-label": "The rules" }, this.#rules);
    this.element = html(
      "div",
      { class: "game" },
      html("h1", { class: "unseen" }, "Play"),
      stage,
      side,
      about,
      dialog.element,
    );
  }

  /**
   * @param {Sitting} sitting
   * @param {HTMLElement} [root] Where to appear once there is something to show.
   */
  async begin(sitting, root) {
    const view = await ask("game", sitting.setup, (this.signal = this.next()));
    this.sitting = sitting;
    fill(this.#rules, html("h2", {}, `How to play ${gameName(view.setup.rules)}`), rulesInWords(view));
    if (root) fill(root, this.element);
    this.#accept(view);
    await this.#carryOn(view);
  }

  /** @param {number} seat */
  #isPerson(seat) {
    return seat === this.sitting.seat || this.sitting.opponent.player === "person";
  }

  /**
   * @param {number} seat
   * @param {string} person What a person is called.
   */
  #name(seat, person) {
    return this.#isPerson(seat) ? person : opponentName(this.sitting.opponent);
  }

  /** @param {View} view */
  #accept(view) {
    showProblem("");
    this.sitting = { ...this.sitting, setup: view.setup };
    this.#movers = view.movers;
    this.#told.textContent = view.last ? withoutLaps(view.last.text) : "Choose one of your holes, or type its letter.";
    keep("game", this.sitting);
    this.#analyse.href = analysisAddress(view.setup, Infinity);
    this.#moves.show(view, view.movers.length);
    enable(
      this.#undo,
      view.movers.some((seat) => this.#isPerson(seat)),
    );
    fill(this.#end);
  }

  /**
   * Goes to the game with these moves, sowing the last if it is new.
   * @param {string} moves
   */
  async #go(moves) {
    const [before, signal] = [this.board.view, (this.signal = this.next())];
    const isNew = moves.length > this.sitting.setup.moves.length;
    if (before) this.#draw(before, false);
    const view = await this.#ask(() => ask("game", { ...this.sitting.setup, moves }, signal));
    this.#accept(view);
    if (isNew && view.last && this.#isAnimated()) {
      this.#skipping = new AbortController();
      this.#status.textContent = `${SEATS[view.movers.at(-1) ?? 0]} sows from ${moves.at(-1)}…`;
      enable(this.#skip, true);
      await sow(this.board, view.last.steps, AbortSignal.any([signal, this.#skipping.signal]));
      signal.throwIfAborted();
    }
    await this.#carryOn(view);
  }

  /** @param {View} view */
  async #carryOn(view) {
    const { result, mover, setup } = view;
    const { opponent, seed, seat } = this.sitting;
    const isAlone = opponent.player !== "person";
    this.#draw(view, !result && this.#isPerson(mover));
    if (result) {
      const winner = result.winner === seat && isAlone ? "You win" : `${SEATS[result.winner ?? 0]} wins`;
      const points = [...result.points].sort((a, b) => b - a).join(" to ");
      this.#status.textContent = `${result.winner === null ? "A draw" : winner}, ${points}`;
      fill(this.#end, scoreTable(result), verdict(view, isAlone ? [seat] : [0, 1], this.signal));
    } else if (this.#mayMove) {
      this.#status.textContent = isAlone ? "Your move" : `${SEATS[mover]} to move`;
    } else {
      this.#status.textContent = `${SEATS[mover]} is thinking…`;
      const { signal } = this;
      const { letter } = await this.#ask(() => ask("move", { game: setup, seed, ...opponent }, signal));
      if (!this.#isAnimated()) await pause(GLANCE_MS, signal);
      signal.throwIfAborted();
      await this.#go(setup.moves + letter);
    }
  }

  /**
   * A request without which the game cannot go on: if it fails, another try is offered.
   * @template T
   * @param {() => Promise<T>} request
   */
  async #ask(request) {
    const { signal } = this;
    try {
      return await request();
    } catch (error) {
      if (!signal.aborted) [this.#retry.hidden, this.#status.textContent] = [false, "The game is held up"];
      throw error;
    }
  }

  /**
   * @param {View} view
   * @param {boolean} mayMove
   */
  #draw(view, mayMove) {
    const near = this.sitting.seat;
    [this.#mayMove, this.#retry.hidden] = [mayMove, true];
    this.board.show(view, near, mayMove);
    enable(this.#hint, mayMove);
    enable(this.#skip, false);
    [1 - near, near].forEach((seat, at) => {
      const name = this.sitting.opponent.player === "person" ? "" : this.#name(seat, "You");
      const rounds = `round ${view.round} of ${view.options.rounds}, ${view.earlier[seat]} from earlier ones`;
      const about = [name && SEATS[seat], Number(view.options.rounds) > 1 && rounds].filter(Boolean).join(" · ");
      const bar = fill(this.#bars[at], html("b", {}, name || SEATS[seat]), html("span", { class: "muted" }, about));
      bar.className = `player owner-${seat}${!view.result && view.mover === seat ? " on-move" : ""}`;
    });
  }

  async #giveHint() {
    if (!this.#mayMove) return;
    const { letter, hole } = await ask("move", { game: this.sitting.setup, player: "champion" }, this.signal);
    this.board.pin(hole, "Hint", "best");
    this.board.preview(hole);
    this.#told.textContent = `The champion would play ${letter}.`;
  }

  async #takeBack() {
    const last = this.#movers.findLastIndex((seat) => this.#isPerson(seat));
    if (last < 0) return;
    this.#movers = this.#movers.slice(0, last);
    await this.#go(this.sitting.setup.moves.slice(0, last));
  }

  #isAnimated() {
    return this.#animate.checked && !document.hidden && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  }
}

/** @param {string} told A turn in words, whose first line ends with its laps in short. */
function withoutLaps(told) {
  return told.replace(/: .*/, ".");
}
