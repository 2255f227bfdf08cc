// A short guided game for someone who has never seen a mancala. It leaves the kept game alone.

import { GUIDE_ADDRESS, replaceAddress } from "../addresses.js";
import { Refusal, ask, newestOnly } from "../api.js";
import { Board } from "../board.js";
import { button, fill, html } from "../dom.js";
import { Inputs } from "../inputs.js";
import { Notice } from "../notice.js";
import { keep } from "../saved.js";
import { scoreTable } from "../score.js";
import { maySow, sow } from "../sowing.js";
import { LESSON, STEPS } from "./lesson.js";

/** @import { Choice } from "../board.js" */
/** @import { View } from "../types.js" */

/**
 * @param {HTMLElement} root
 * @param {number} at The moves already made.
 * @param {AbortSignal} lifetime
 */
export async function showGuide(root, at, lifetime) {
  const views = await Promise.all(
    STEPS.map((_, at) => ask("game", { ...LESSON, moves: LESSON.moves.slice(0, at) }, lifetime)),
  );
  fill(root, new Guide(views, at in STEPS ? at : 0, lifetime).element);
}

class Guide {
  /** The moves made. */
  #at;
  /** Whether a move is being sown, so that the lesson after it has not been seen yet. */
  #isSowing = false;
  #notice = new Notice();
  #inputs = new Inputs(this.#notice);
  #status = html("h2", { class: "status" });
  #words = html("div", { class: "stack lesson", role: "status" });
  #back = button("Back", () => this.#inputs.add(() => this.#goTo(Math.max(0, this.#at - 1))));
  #on = button("Show North's move", () => this.#inputs.add(() => this.#showNorth()), {
    class: "primary",
  });
  #leave = html("a", { class: "button", href: "#/play" }, "Leave the guide");
  #realGame = html("a", { class: "button primary", href: "#/play?level=1&rules=kboo" }, "Play a real game");

  /**
   * @param {View[]} views The game after each number of moves.
   * @param {number} at
   * @param {AbortSignal} lifetime
   */
  constructor(views, at, lifetime) {
    this.#at = at;
    this.views = views;
    this.next = newestOnly(lifetime);
    this.board = new Board(this.#inputs, (choice) => this.#play(choice), lifetime);
    const bar = (/** @type {number} */ seat) =>
      html(
        "div",
        { class: `player owner-${seat}` },
        html("b", {}, seat ? "North" : "You"),
        !seat && html("span", { class: "muted" }, "South"),
      );
    const stage = html(
      "div",
      { class: "stage" },
      bar(1),
      this.board.element,
      bar(0),
      this.#notice.element,
      html("div", { class: "under" }, this.board.caption),
    );
    const actions = html("div", { class: "actions" }, this.#on, this.#realGame, this.#back, this.#leave);
    const side = html(
      "section",
      { class: "card stack side", "aria-label": "The guide" },
      this.#status,
      this.#words,
      actions,
    );
    this.element = html("div", { class: "game guide" }, html("h1", { class: "unseen" }, "A guided game"), stage, side);
    this.#show();
  }

  #isNorth() {
    return this.views[this.#at].mover === 1 && this.#at < LESSON.moves.length;
  }

  #showNorth() {
    if (this.#isNorth() && !this.#isSowing) this.#goTo(this.#at + 1);
  }

  /** @param {Choice} choice */
  #play(choice) {
    if (this.#isSowing) return;
    const wanted = LESSON.moves[this.#at];
    if (this.#isNorth()) throw new Refusal("It is North's move. Press “Show North's move”.");
    const letter = choice(this.views[this.#at], true);
    if (letter !== wanted) throw new Refusal(`Hole ${letter} is allowed too, but this game goes on with ${wanted}.`);
    this.#goTo(this.#at + 1);
  }

  /** @param {number} at */
  async #goTo(at) {
    const [steps, signal] = [at > this.#at && this.views[at].last?.steps, this.next()];
    this.board.show(this.views[this.#at], 0, false);
    [this.#at, this.#isSowing] = [at, true];
    replaceAddress(`${GUIDE_ADDRESS}=${at}`);
    if (steps && maySow()) await sow(this.board, steps, signal, 3);
    if (signal.aborted) return;
    const isGoingBack = document.activeElement === this.#back && at > 0;
    this.#isSowing = false;
    this.#show();
    const hole = this.board.element.querySelector(".hole[tabindex='0']");
    const next = hole instanceof HTMLElement ? hole : this.#isNorth() ? this.#on : this.#realGame;
    if (!isGoingBack) next.focus({ preventScroll: true });
  }

  #show() {
    const [view, [title, happened, next]] = [this.views[this.#at], STEPS[this.#at]];
    const legal = view.legal.filter(
      ({ hole }) => view.holes[hole].letter === LESSON.moves[this.#at] && view.mover === 0,
    );
    this.board.show({ ...view, legal }, 0, true);
    // The last move stays in sight, also for those who have turned animation off.
    for (const step of view.last?.steps ?? []) {
      if ("weg" in step) continue;
      if (typeof step.to === "number") this.board.pin(step.to, "+1", "");
      else if (typeof step.from === "number")
        this.board.pin(step.from, step.to === "hand" ? "lifted" : `${step.seeds} caught`, "");
    }
    legal.forEach(({ hole }) => this.board.pin(hole, "Choose", "best"));
    this.#status.textContent = `${title} (${this.#at + 1} of ${STEPS.length})`;
    fill(
      this.#words,
      html("p", {}, happened),
      view.result && scoreTable(view.result),
      html("p", { class: "next" }, next),
    );
    this.#on.hidden = !this.#isNorth();
    this.#back.hidden = this.#at === 0;
    [this.#leave.hidden, this.#realGame.hidden] = [view.result !== null, view.result === null];
    if (view.result) keep("hasPlayed", true);
  }
}
