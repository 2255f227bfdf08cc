// The board and all around it, at which a study is walked through and changed.

import { analysisAddress, replaceAddress } from "../addresses.js";
import { Refusal, ask } from "../api.js";
import { Board } from "../board.js";
import { moveName } from "../choice.js";
import { button, fill, html } from "../dom.js";
import { Inputs } from "../inputs.js";
import { Notice } from "../notice.js";
import { gameName } from "../rules.js";
import { keep } from "../saved.js";
import { scoreTable } from "../score.js";
import { SEATS } from "../types.js";
import { Editor } from "./editor.js";
import { Evaluation } from "./evaluation.js";
import { JudgeForm } from "./judge.js";
import { Judging } from "./judging.js";
import { Notation } from "./notation.js";
import { gameOptions, openDialog } from "./open.js";
import { Steps } from "./steps.js";
import { studies } from "./study.js";
import { Move, lettersOf } from "./tree.js";
import { Values } from "./values.js";

/** @import { Choice } from "../board.js" */
/** @import { Games, View } from "../types.js" */
/** @import { Step } from "./steps.js" */
/** @import { Study } from "./study.js" */

/** Keeping a file of more letters than this would hold up typing, so there it waits for a pause of so long. */
const [LARGE_FILE, PAUSE_MS] = [50_000, 600];

export class Desk {
  /** @type {number | undefined} The timer that will keep a comment. */
  #waiting;
  #near = 0;
  /** The failures of moves and steps, and of the buttons. */
  #notices = { input: new Notice(), buttons: new Notice() };
  #inputs = new Inputs(this.#notices.input);
  #notation = new Notation((move) => this.#walk(() => move));
  #graph = new Evaluation((number) => this.#walk((move) => move.line()[number - 1] ?? this.study.start));
  #values = new Values();
  #status = html("h2", { class: "status", role: "status" });
  #told = html("p", { class: "told", role: "log" });
  #facts = html("dl", { class: "tags" });
  #position = html("input", { readonly: true, class: "position", "aria-label": "The position as text" });
  #games = html("select", { "aria-label": "Game of the file", onchange: () => this.#switchGame() });
  #save = button("Save", () => this.study.save(this.lifetime).then(() => this.#keep(true)));
  #editor = new Editor({
    commented: (move) => this.#commented(move),
    promote: (move) => this.#inputs.add(() => this.#reshape(move, () => move.promote())),
    remove: (move) => this.#inputs.add(() => this.#reshape(move.parent ?? move, () => move.remove())),
  });

  /**
   * @param {Games} games
   * @param {AbortSignal} lifetime
   * @param {Study} study
   */
  constructor(games, lifetime, study) {
    this.lifetime = lifetime;
    this.study = study;
    /** The last move made on the board. */
    this.move = study.start;
    this.board = new Board(this.#inputs, (choice) => this.#play(choice), lifetime);
    this.steps = new Steps((step) => this.#walk(step), lifetime);
    this.judge = new JudgeForm(lifetime, () => this.#judgeAnew());
    this.judging = new Judging(
      lifetime,
      (analysis) => this.board.view && this.#values.show(this.board, this.board.view, analysis),
      (move) => this.#showJudgement(move),
    );
    const dialog = openDialog(games, lifetime, async (opened, signal) => {
      if (!this.study.mayBeReplaced()) return false;
      await this.open(opened, opened.start.line().at(-1) ?? opened.start, true, signal);
      return true;
    });
    const flush = () => this.#waiting !== undefined && this.#keep(true);
    for (const event of ["pagehide", "visibilitychange", "focusout"])
      addEventListener(event, flush, { signal: lifetime });
    lifetime.addEventListener("abort", flush);
    const { input, buttons } = this.#notices;
    const turn = () => this.#inputs.add(() => this.#turn());
    const under = html(
      "div",
      { class: "under" },
      this.board.caption,
      button("Turn the board", turn, { class: "turn" }),
      this.steps.element,
    );
    const stage = html("div", { class: "stage" }, this.board.element, input.element, under, this.#graph.element);
    const open = button("Open…", () => dialog.open(this.study.setup.rules), { class: "primary" });
    const head = html("div", { class: "head" }, this.#status, open, this.#save);
    const judged = [this.judge.element, this.judging.notice.element, this.#values.element];
    const parts = [head, buttons.element, this.#games, ...judged, this.#notation.element, this.#editor.element];
    const side = buttons.serve(html("section", { class: "card stack side", "aria-label": "The analysis" }, ...parts));
    const about = html(
      "section",
      { class: "card stack below", "aria-label": "The game" },
      this.#told,
      this.#facts,
      this.#position,
      studies.list(),
    );
    const title = html("h1", { class: "unseen" }, "Analyse");
    this.element = html("div", { class: "game analyse" }, title, stage, side, about, dialog.element);
  }

  /**
   * @param {Study} study
   * @param {Move} move
   * @param {boolean} isChange Whether a person has just opened it.
   * @param {AbortSignal} [signal] Calls it off.
   */
  async open(study, move, isChange, signal = this.lifetime) {
    const game = { ...study.setup, moves: lettersOf(move.path()) };
    const [view, networks] = await Promise.all([ask("game", game, signal), ask("networks", {}, signal)]);
    await this.judge.load(view, networks, signal);
    // A move that failed in the last game must not be tried again in this one.
    Object.values(this.#notices).forEach((notice) => notice.clear());
    this.judging.stop();
    this.study = study;
    this.#keep(isChange);
    const facts = [["Game", gameName(study.setup.rules)], ...study.facts];
    fill(this.#facts, ...facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
    fill(this.#games, ...gameOptions(study.file?.entries ?? [])).hidden = this.#games.length < 2;
    this.#games.value = String(study.file?.at);
    this.#notation.name = this.#editor.name = (letter) => moveName(view, letter);
    this.#notation.show(study.start);
    this.#show(move, view);
  }

  /** Scrolls the list to the move on the board, which it can do only once it is on the page. */
  reveal() {
    this.#notation.select(this.move);
  }

  #switchGame() {
    const [{ file }, at] = [this.study, Number(this.#games.value)];
    this.#games.value = String(file?.at);
    this.#inputs.add(async () => {
      const other = this.study.file && (await this.study.otherGame(this.study.file, at, this.lifetime));
      if (other) await this.open(other, other.start, true);
    });
  }

  /** @param {Step} step */
  #walk(step) {
    this.#inputs.add(async () => {
      const move = step(this.move);
      if (move) await this.#goTo(move);
    });
  }

  /** @param {Choice} choice */
  async #play(choice) {
    const [{ view }, before] = [this.board, this.move];
    if (!view) return;
    const letter = choice(view, false);
    const add = () => {
      const move = new Move(before, { letter, mover: view.mover });
      this.#changed(() => this.#notation.show(this.study.start));
      return move;
    };
    await this.#visit(view.setup.moves + letter, () => before.child(letter) ?? add());
  }

  /**
   * @param {Move} move The move to show afterwards.
   * @param {() => void} change
   */
  #reshape(move, change) {
    return this.#goTo(move, () => {
      change();
      this.#changed(() => this.#notation.show(this.study.start));
    });
  }

  #turn() {
    return this.#goTo(this.move, () => (this.#near = 1 - this.#near));
  }

  /**
   * Shows a move of the tree, unless an earlier input has removed it.
   * @param {Move} move
   * @param {() => unknown} [change] Is made once the position has come.
   */
  async #goTo(move, change) {
    if (move.isRemoved()) return;
    await this.#visit(lettersOf(move.path()), () => {
      change?.();
      return move;
    });
  }

  /**
   * Asks for a position, and changes nothing before it has come.
   * @param {string} moves
   * @param {() => Move} arrive Makes any change, and gives the last of those moves.
   */
  async #visit(moves, arrive) {
    const { study } = this;
    const view = await ask("game", { ...study.setup, moves }, this.lifetime);
    if (study === this.study) this.#show(arrive(), view);
  }

  /** @param {Move} move */
  #commented(move) {
    const size = this.study.file?.entries.reduce((sum, { text }) => sum + text.length, 0) ?? 0;
    if (size < LARGE_FILE || !this.study.isChanged) return this.#changed(() => this.#notation.refresh(move));
    clearTimeout(this.#waiting);
    this.#waiting = setTimeout(() => this.#keep(true), PAUSE_MS);
    this.#notation.refresh(move);
  }

  /** @param {() => void} redraw */
  #changed(redraw) {
    this.study.isChanged = true;
    this.#keep(true);
    redraw();
  }

  /** @param {boolean} isChange */
  #keep(isChange) {
    this.#save.classList.toggle("unsaved", this.study.isChanged);
    this.#save.title = this.study.isChanged ? "There are changes that are not saved" : "";
    clearTimeout(this.#waiting);
    this.#waiting = undefined;
    if (this.study.keep(isChange) || !this.study.isChanged) return;
    this.#notices.buttons.show(new Refusal("This browser cannot keep the analysis, so save it before you leave."));
  }

  /**
   * @param {Move} move
   * @param {View} view
   */
  #show(move, view) {
    this.move = move;
    replaceAddress(analysisAddress({ ...this.study.setup, moves: lettersOf(move.line()) }, move.number));
    keep("place", view.setup.moves, false);
    this.board.show(view, this.#near, true);
    this.#position.value = view.position;
    this.steps.show(move);
    this.#notation.select(move);
    this.#editor.show(move);
    const winner = view.result?.winner ?? null;
    const outcome = winner === null ? "A draw" : `${SEATS[winner]} wins`;
    this.#status.textContent = view.result ? outcome : `${SEATS[view.mover]} to move`;
    this.#values.clear(view.result && scoreTable(view.result));
    this.#showJudgement(move);
    this.judging.start(this.study.setup, move, view.result !== null, this.judge.chosen());
  }

  #judgeAnew() {
    this.judging.stop();
    for (const move of this.study.start.all()) move.judgement = undefined;
    this.#notation.show(this.study.start);
    if (this.board.view) this.#show(this.move, this.board.view);
  }

  /** @param {Move} move */
  #showJudgement(move) {
    this.#notation.refresh(move);
    const line = this.move.line();
    this.#graph.show(
      line.flatMap(({ judgement }) => judgement ?? []),
      line.length,
      this.move.number,
    );
    if (move !== this.move) return;
    const { mark, best, cost = 0 } = move.judgement ?? {};
    const flaw =
      mark &&
      `${mark === "?" ? "A mistake" : "A blunder"}: ${this.#notation.name(best ?? "")} was better by ${cost.toFixed(2)}, on the scale from −1 to +1.`;
    this.#told.textContent = [this.board.view?.last?.text ?? "Choose a hole to try a move.", flaw]
      .filter(Boolean)
      .join("\n");
  }
}
