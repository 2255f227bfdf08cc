// The table at which a game is played.

import { GUIDE_ADDRESS, analysisAddress } from "../addresses.js";
import { Refusal, ask, newestOnly, pause } from "../api.js";
import { Board } from "../board.js";
import { moveName } from "../choice.js";
import { button, download, enable, fill, html } from "../dom.js";
import { Inputs } from "../inputs.js";
import { Notice } from "../notice.js";
import { gameName, rulesInWords } from "../rules.js";
import { keep, recall } from "../saved.js";
import { scoreTable } from "../score.js";
import { maySow, sow } from "../sowing.js";
import { SEATS } from "../types.js";
import { MoveList } from "./moves.js";
import { isUnderWay, newGameDialog, sittings } from "./newgame.js";
import { askMove, opponentName } from "./opponent.js";
import { verdict } from "./verdict.js";

/** @import { Choice } from "../board.js" */
/** @import { Games, View } from "../types.js" */
/** @import { Sitting } from "./newgame.js" */

/** Without the sowing, a move stays on the board so long before the reply. */
const GLANCE_MS = 450;

export class Table {
  #moves = new MoveList();
  #status = html("h2", { class: "status", role: "status" });
  #told = html("p", { class: "told", role: "log" });
  #end = html("div", { class: "stack" });
  #rules = html("section", { class: "card below", "aria-label": "The rules" });
  #bars = [html("div", { class: "player" }), html("div", { class: "player" })];
  #analyse = html("a", { class: "button" }, "Analyse");
  #skipping = new AbortController();
  #skip = button("Skip", () => this.#skipping.abort(), { class: "skip", title: "Skips the sowing (Esc)" });
  #hint = button("Hint", () => this.#giveHint());
  #undo = button("Undo", () => this.#commands.add(() => this.#takeBack()));
  #animate = html("input", { type: "checkbox", checked: recall("animate") ?? true });
  #invitation = html(
    "p",
    { class: "invitation" },
    "Never played? ",
    html("a", { href: GUIDE_ADDRESS }, "Learn it in seven moves"),
    ".",
  );
  /** The failures of a move or an undo, of the opponent's reply, and of the buttons. */
  #notices = { input: new Notice(), reply: new Notice(), buttons: new Notice() };
  #commands = new Inputs(this.#notices.input);
  #mayMove = false;
  /** Whether a person has changed the game in this tab. */
  #isTouched = false;

  /**
   * @param {Games} games
   * @param {AbortSignal} lifetime
   * @param {Sitting} sitting
   * @param {View} view
   */
  constructor(games, lifetime, sitting, view) {
    this.sitting = sitting;
    /** The game as it stands. The board shows the position before while the last move is being sown. */
    this.view = view;
    this.lifetime = lifetime;
    this.next = newestOnly(lifetime);
    /** Calls off all that belongs to this position. */
    this.signal = lifetime;
    this.board = new Board(this.#commands, (choice) => this.#play(choice), lifetime);
    this.#animate.addEventListener("change", () => keep("animate", this.#animate.checked));
    this.#invitation.hidden = recall("hasPlayed") ?? false;
    const dialog = newGameDialog(games, lifetime, (chosen, start) =>
      this.#commands.add(() => this.begin(chosen, start, true)),
    );
    const { input, reply, buttons } = this.#notices;
    const newGame = button("New game", () => dialog.open(this.sitting), { class: "primary" });
    const actions = html(
      "div",
      { class: "actions" },
      newGame,
      this.#hint,
      this.#undo,
      this.#analyse,
      button("Save", () => this.#save()),
    );
    const under = html(
      "div",
      { class: "under" },
      this.board.caption,
      this.#skip,
      html("label", { class: "switch" }, this.#animate, "Animate"),
    );
    const stage = html(
      "div",
      { class: "stage" },
      this.#bars[0],
      this.board.element,
      this.#bars[1],
      input.element,
      under,
    );
    const game = [
      this.#status,
      reply.element,
      this.#invitation,
      this.#end,
      actions,
      buttons.element,
      this.#told,
      this.#moves.element,
      sittings.list(),
    ];
    const side = buttons.serve(html("section", { class: "card stack side", "aria-label": "The game" }, ...game));
    const title = html("h1", { class: "unseen" }, "Play");
    this.element = html("div", { class: "game" }, title, stage, side, this.#rules, dialog.element);
  }

  /**
   * @param {Sitting} sitting
   * @param {View} view
   * @param {boolean} isNew Whether a person has just chosen this game.
   */
  begin(sitting, view, isNew) {
    [this.sitting, this.#isTouched] = [sitting, isNew];
    const guide = html(
      "p",
      { class: "muted" },
      "A ",
      html("a", { href: GUIDE_ADDRESS }, "guided game"),
      " shows sowing and catching on the board.",
    );
    fill(this.#rules, html("h2", {}, `How to play ${gameName(view.setup.rules)}`), rulesInWords(view), guide);
    this.#goTo(view, false);
  }

  #keep() {
    sittings.keep(this.sitting, isUnderWay(this.view), this.#isTouched);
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
    return this.#isPerson(seat) ? person : opponentName(this.sitting.opponent, this.view.champion);
  }

  /** @param {Choice} choice */
  async #play(choice) {
    const { view } = this;
    // A person knows where their own last move leads, but must see the opponent's before replying.
    const isReady = this.#mayMove || (this.#isPerson(view.mover) && this.#isPerson(view.movers.at(-1) ?? view.mover));
    if (!isReady && !view.result) throw new Refusal("That move was not played, because it was not yet your turn.");
    await this.#change(view.setup.moves + choice(view, this.sitting.opponent.player !== "person"), true);
    keep("hasPlayed", (this.#invitation.hidden = true));
  }

  async #takeBack() {
    const last = this.view.movers.findLastIndex((seat) => this.#isPerson(seat));
    if (last >= 0) await this.#change(this.view.setup.moves.slice(0, last), false);
  }

  /**
   * @param {string} moves
   * @param {boolean} isOneMore
   */
  async #change(moves, isOneMore) {
    const view = await ask("game", { ...this.view.setup, moves }, this.lifetime);
    this.#isTouched = true;
    this.#goTo(view, isOneMore);
  }

  /**
   * Makes this the game, and calls off whatever was under way in the last position.
   * @param {View} view
   * @param {boolean} isOneMore Whether it has one more move, which is then sown.
   */
  async #goTo(view, isOneMore) {
    const [before, signal] = [this.view, (this.signal = this.next())];
    [this.view, this.sitting] = [view, { ...this.sitting, setup: view.setup }];
    this.#keep();
    this.#notices.reply.clear();
    this.#notices.buttons.clear();
    // The opponent's reply comes too soon to take the place of what was told of the moves before it.
    const earlier = isOneMore && before.last && !this.#isPerson(before.mover) ? `${this.#told.textContent}\n` : "";
    const told = view.last ? withoutLaps(view.last.text) : "Choose one of your holes, or type its letter.";
    this.#told.textContent = earlier + told;
    this.#analyse.href = analysisAddress(view.setup, Infinity);
    this.#moves.show(view);
    enable(
      this.#undo,
      view.movers.some((seat) => this.#isPerson(seat)),
    );
    fill(this.#end);
    if (isOneMore && view.last && this.#isAnimated()) {
      this.#draw(before, false);
      this.#skipping = new AbortController();
      this.#status.textContent = `${SEATS[before.mover]} sows from ${moveName(view, view.setup.moves.slice(-1))}…`;
      enable(this.#skip, true);
      await sow(this.board, view.last.steps, AbortSignal.any([signal, this.#skipping.signal]));
    }
    if (!signal.aborted) this.#carryOn(view, signal);
  }

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   */
  #carryOn(view, signal) {
    const { result, mover, setup } = view;
    const { opponent, seat, hinted } = this.sitting;
    const isAlone = opponent.player !== "person";
    this.#draw(view, !result && this.#isPerson(mover));
    // What was refused during the opponent's turn says nothing about this one.
    if (isAlone && (result || this.#mayMove)) this.#commands.forgive();
    if (result) {
      const winner = result.winner === seat && isAlone ? "You win" : `${SEATS[result.winner ?? 0]} wins`;
      const points = [...result.points].sort((a, b) => b - a).join(" to ");
      this.#status.textContent = `${result.winner === null ? "A draw" : winner}, ${points}`;
      const helped = hinted.filter((moves) => setup.moves.startsWith(moves)).map((moves) => moves.length + 1);
      fill(this.#end, scoreTable(result), verdict(view, isAlone ? [seat] : [0, 1], helped, signal));
    } else if (this.#mayMove) {
      this.#status.textContent = isAlone ? "Your move" : `${SEATS[mover]} to move`;
    } else {
      this.#notices.reply.attempt(() => this.#reply(view, signal));
    }
  }

  /**
   * @param {View} view
   * @param {AbortSignal} signal
   */
  async #reply({ mover, setup }, signal) {
    this.#status.textContent = `${SEATS[mover]} is thinking…`;
    try {
      const { letter } = await askMove(this.sitting.opponent, { game: setup, seed: this.sitting.seed }, signal);
      if (!this.#isAnimated()) await pause(GLANCE_MS, signal);
      this.#goTo(await ask("game", { ...setup, moves: setup.moves + letter }, signal), true);
    } catch (error) {
      if (!signal.aborted) this.#status.textContent = "The game is held up";
      // A checkpoint that is missing or damaged may be back at the next try.
      throw error instanceof Refusal ? new Error(error.message) : error;
    }
  }

  /**
   * @param {View} view
   * @param {boolean} mayMove
   */
  #draw(view, mayMove) {
    const near = this.sitting.seat;
    this.#mayMove = mayMove;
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
    const game = this.view.setup;
    const { letter, hole } = await askMove({ player: "champion" }, { game }, this.signal);
    this.sitting = { ...this.sitting, hinted: [...new Set([...this.sitting.hinted, game.moves])] };
    this.#keep();
    this.board.pin(hole, "Hint", "best");
    this.board.preview(hole);
    this.#told.textContent = `After a short look, ${this.view.champion ? "the champion" : "a search by random playouts"} would play ${moveName(this.view, letter)}.`;
  }

  async #save() {
    const [game, tags] = [this.view.setup, SEATS.map((seat, at) => [seat, this.#name(at, "human")])];
    const { text } = await ask("save", { game, tags }, this.lifetime);
    download(`${game.rules.split(" ")[0]}.ogn`, new Blob([text]));
  }

  #isAnimated() {
    return this.#animate.checked && maySow();
  }
}

/** @param {string} told A turn in words, whose first line ends with its laps in short. */
function withoutLaps(told) {
  return told.replace(/: .*/, ".");
}
