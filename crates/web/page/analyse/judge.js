// The choice of the network that judges the moves.

import { ask, newestOnly } from "../api.js";
import { CheckpointList } from "../checkpoints.js";
import { arrange, html, option, write } from "../dom.js";
import { keep, recall } from "../saved.js";

/** @import { Network, NetworkName, View } from "../types.js" */

export class JudgeForm {
  /** @type {Network[]} Those that play by the rules on the board. */
  #networks = [];
  #rules = "";
  /** The network that judges, and the one last asked for. Both are empty for the judge that is built in. */
  #run = "";
  #wanted = "";

  /**
   * @param {AbortSignal} lifetime
   * @param {() => unknown} changed
   */
  constructor(lifetime, changed) {
    this.lifetime = lifetime;
    this.checkpoints = new CheckpointList(lifetime);
    this.checkpoints.element.ariaLabel = "The judge's checkpoint";
    /** @type {HTMLSelectElement} */
    this.select = html("select", { "aria-label": "Judge" }, option(""));
    // What has been trained since is offered too. If the server is away, the lists stay as they are.
    this.select.addEventListener("focus", () => this.#list().catch(() => {}));
    this.checkpoints.element.addEventListener("focus", () => this.checkpoints.load(this.#run).catch(() => {}));
    this.select.addEventListener("change", () => (this.#wanted = this.select.value));
    const next = newestOnly(lifetime);
    const onchange = async (/** @type {Event} */ { target }) => {
      if (target === this.select) await this.#changeTo(this.#wanted, next());
      keep("judges", { ...recall("judges"), [this.#rules]: this.chosen() ?? { run: "" } });
      await changed();
    };
    this.element = html(
      "div",
      { class: "judge", onchange },
      html("span", { class: "muted" }, "Judge"),
      this.select,
      this.checkpoints.element,
    );
  }

  /**
   * Offers the judges of a game. The one last chosen for its rules stays; else it is the champion or the newest network.
   * @param {View} view
   * @param {Network[]} networks
   * @param {AbortSignal} signal If that calls it off, nothing changes.
   */
  async load({ setup, champion }, networks, signal) {
    const fitting = playingBy(setup.rules, networks);
    /** @type {NetworkName | undefined} */
    const last = recall("judges")?.[setup.rules];
    const isOffered = last && (!last.run || fitting.some(({ run }) => run === last.run));
    const run = isOffered ? last.run : champion ? "" : (fitting[0]?.run ?? "");
    // Without its history, a run still has its latest checkpoint.
    if (isRun(fitting, run)) await this.checkpoints.load(run, signal).catch(() => {});
    signal.throwIfAborted();
    this.#rules = setup.rules;
    this.select.options[0].text = champion ? "The champion" : "Random playouts";
    this.#run = run;
    this.#offer(fitting);
    this.#show(run, isOffered ? last.iteration : undefined);
  }

  /** @returns {NetworkName | undefined} Nothing for the judge that is built in. */
  chosen() {
    const iteration = this.checkpoints.element.hidden ? undefined : this.checkpoints.iteration;
    return this.#run ? { run: this.#run, iteration } : undefined;
  }

  async #list() {
    const networks = await ask("networks", {}, this.lifetime);
    this.#offer(playingBy(this.#rules, networks));
  }

  /** @param {Network[]} networks */
  #offer(networks) {
    this.#networks = networks;
    const [[builtIn, ...old], chosen] = [this.select.options, this.select.value];
    const options = this.#networks.map(
      ({ run, title }) => old.find(({ value }) => value === run) ?? option(run, title),
    );
    options.forEach((each, at) => write(each, networks[at].title));
    // The list always names the judge, also if its file has gone. Asking it then says what is wrong.
    if (this.#run && !networks.some(({ run }) => run === this.#run))
      options.push(option(this.#run, `${this.#run} (gone)`));
    arrange(this.select, [builtIn, ...options]);
    if (options.some(({ value }) => value === chosen)) this.select.value = chosen;
  }

  /**
   * @param {string} run
   * @param {AbortSignal} signal
   */
  async #changeTo(run, signal) {
    try {
      if (isRun(this.#networks, run)) await this.checkpoints.load(run, signal);
      this.#show(run, undefined);
    } finally {
      if (!signal.aborted) this.select.value = this.#run;
    }
  }

  /**
   * @param {string} run
   * @param {number | undefined} iteration
   */
  #show(run, iteration) {
    this.#run = this.select.value = run;
    this.checkpoints.element.hidden = !isRun(this.#networks, run);
    this.checkpoints.iteration = iteration;
  }
}

/**
 * Whether a network is a run, with checkpoints to choose from.
 * @param {Network[]} networks
 * @param {string} name
 */
function isRun(networks, name) {
  return networks.some((network) => network.run === name && network.isRun);
}

/**
 * @param {string} rules
 * @param {Network[]} networks
 */
function playingBy(rules, networks) {
  return networks.filter((network) => network.rules === rules);
}
