// A run's entry in the list. It is updated in place, so that it keeps the keyboard's focus.

import { playAddress, sampleAddress } from "../addresses.js";
import { Refusal } from "../api.js";
import { CheckpointList } from "../checkpoints.js";
import { button, html, write } from "../dom.js";
import { Notice, sentence } from "../notice.js";
import { askMove } from "../play/opponent.js";
import { tint } from "./colours.js";
import { duration } from "./format.js";

/** @import { Run, RunState } from "../types.js" */
/** @import { Selection } from "./selection.js" */
/** @import { CurveStore } from "./store.js" */
/** @typedef {{ selection: Selection, store: CurveStore, lifetime: AbortSignal }} Context */

/** @type {Record<RunState, string>} What each state means. */
const STATES = {
  going: "A trainer is at work on it.",
  stopped: "It was asked to stop, and was saved. The same command resumes it.",
  killed: "Its trainer ended without a word. The same command resumes it from its last save.",
  failed: "Its trainer ended with an error.",
  finished: "It reached its limit.",
  unfinished: "It is not training, and its folder does not say how it ended.",
};

/**
 * @param {HTMLElement} element
 * @param {RunState} state
 */
export function showState(element, state) {
  write(element, state);
  Object.assign(element, { className: `state ${state}`, title: STATES[state] });
}

/**
 * How far a run has come, in words.
 * @param {Run} run
 */
export function progressText({ state, iteration, progress, seconds, left }) {
  const share = state !== "finished" && progress !== null && `${Math.min(99, Math.floor(100 * progress))}%`;
  const time =
    state === "going" ? left !== null && `${duration(left)} left` : seconds > 0 && `${duration(seconds)} trained`;
  return [iteration !== null && `iteration ${iteration.toLocaleString("en")}`, share, time].filter(Boolean).join(" · ");
}

export class RunEntry {
  #state = html("span");
  #about = html("small", { class: "muted" });
  #bar = html("progress", { max: 1, "aria-label": "Progress" });
  #problems = html("small", { class: "problem" });
  #warnings = html("small", { class: "warning" });
  #notices = html("small", { class: "muted" });
  #notice = new Notice();
  /** @type {string[]} What is wrong with the checkpoints of its history. */
  #damage = [];
  /** The state of the run when those were listed. */
  #listed = "";

  /**
   * @param {Run} run
   * @param {Context} context
   */
  constructor(run, context) {
    this.run = run;
    this.context = context;
    /** @type {HTMLInputElement} */
    this.box = html("input", {
      type: "checkbox",
      "aria-label": run.title,
      onchange: () => context.selection.set([run.name], this.box.checked),
    });
    this.checkpoints = new CheckpointList(context.lifetime);
    this.checkpoints.element.ariaLabel = `Checkpoint of ${run.title}`;
    this.checkpoints.element.addEventListener("focus", () => this.#listCheckpoints());
    this.actions = html(
      "div",
      { class: "actions" },
      this.checkpoints.element,
      button("Play this checkpoint", () => this.#play()),
    );
    this.games = html("a", { href: sampleAddress(run.name) }, "Look at its games");
    const title = html("b", {}, run.sweep ? run.name.split("/").at(-1) : run.title);
    const head = html("div", { class: "head" }, html("label", {}, this.box, title), this.#state);
    const parts = [
      head,
      this.#about,
      this.#bar,
      this.#problems,
      this.#warnings,
      this.#notices,
      this.actions,
      this.games,
      this.#notice.element,
    ];
    this.element = this.#notice.serve(html("li", { class: "run" }, ...parts));
  }

  /**
   * @param {Run} run
   * @param {boolean} isOpen Whether it offers its checkpoints.
   * @param {boolean} isAmongFew Whether to check those now. Of many runs, that waits until their list gets the focus.
   */
  show(run, isOpen, isAmongFew) {
    const colour = this.context.selection.colour(run.name);
    [this.run, this.box.checked] = [run, colour !== undefined];
    this.actions.hidden = !(isOpen && run.playable && run.rules);
    this.games.hidden = !(isOpen && run.sampled);
    tint(this.element, colour);
    showState(this.#state, run.state);
    write(this.#about, [!run.sweep && run.rules, progressText(run)].filter(Boolean).join(" · "));
    this.#bar.hidden = run.progress === null || run.state === "finished";
    this.#bar.value = run.progress ?? 0;
    write(this.#warnings, run.warnings.map(sentence).join("\n"));
    write(this.#notices, isOpen ? run.notices.map(sentence).join("\n") : "");
    this.#showProblems();
    const isWatched = isAmongFew || document.activeElement === this.checkpoints.element;
    if (!this.actions.hidden && isWatched && this.#listed !== run.stamp + run.state + run.problems)
      this.#listCheckpoints();
  }

  #showProblems() {
    const { error, problems } = this.run;
    const damage =
      this.#damage.length > 2 ? [`${this.#damage.length} checkpoints of its history are damaged.`] : this.#damage;
    write(
      this.#problems,
      [error, ...problems, ...damage, this.context.store.trouble(this.run)].filter(Boolean).map(sentence).join("\n"),
    );
  }

  async #listCheckpoints() {
    const { name, stamp, state, problems } = this.run;
    this.#listed = stamp + state + problems;
    try {
      this.#damage = await this.checkpoints.load(name);
      this.#showProblems();
    } catch (error) {
      // The list stays as it is. A server that is away is told of by the dashboard, and is asked again.
      if (!(error instanceof Refusal)) this.#listed = "";
    }
  }

  async #play() {
    const [{ name: run, rules }, { iteration }] = [this.run, this.checkpoints];
    // A network that cannot move is refused here, next to its button.
    const game = { rules: rules ?? "", position: "", moves: "" };
    await askMove({ player: "checkpoint", run, iteration }, { game, ms: 1 }, this.context.lifetime);
    location.hash = playAddress(run, rules ?? "", iteration);
  }
}
