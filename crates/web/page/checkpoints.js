// The list from which one of a run's checkpoints is chosen.

import { ask, newestOnly } from "./api.js";
import { arrange, html, option, write } from "./dom.js";

export class CheckpointList {
  /** @type {Map<string, HTMLOptionElement>} By iteration. The latest has the empty value. */
  #options = new Map([["", option("", "Latest")]]);
  #next;
  element = html("select", {}, ...this.#options.values());

  /** @param {AbortSignal} lifetime */
  constructor(lifetime) {
    this.#next = newestOnly(lifetime);
  }

  /** The iteration chosen, unless that is the latest. */
  get iteration() {
    return this.element.value ? Number(this.element.value) : undefined;
  }

  set iteration(iteration) {
    this.element.value = String(iteration ?? "");
    if (this.element.selectedOptions[0]?.disabled ?? true) {
      this.element.selectedIndex = Math.max(
        0,
        [...this.element.options].findIndex((each) => !each.disabled),
      );
    }
  }

  /**
   * Turns to another run. Until its history has come, and if that fails, only its latest checkpoint is offered.
   * @param {string} run
   * @param {number | undefined} iteration Is chosen, if the run has it.
   */
  async begin(run, iteration) {
    const [latest] = this.#options.values();
    write(latest, "Latest");
    latest.disabled = false;
    arrange(this.element, [latest]);
    await this.load(run);
    if (iteration !== undefined) this.iteration = iteration;
  }

  /**
   * Brings the list up to date in place, so that it may be open meanwhile. A damaged checkpoint cannot be chosen.
   * @param {string} run
   * @param {AbortSignal[]} signals Call it off.
   * @returns {Promise<string[]>} What is wrong with those of the run's history.
   */
  async load(run, ...signals) {
    const checkpoints = await ask("checkpoints", { run }, AbortSignal.any([this.#next(), ...signals]));
    const chosen = this.iteration;
    const options = checkpoints.map(({ iteration, problem }) => {
      const value = String(iteration ?? "");
      const element = this.#options.get(value) ?? option(value);
      this.#options.set(value, element);
      write(element, `${value ? `Iteration ${value}` : "Latest"}${problem ? " (damaged)" : ""}`);
      element.disabled = problem !== null;
      return element;
    });
    arrange(this.element, options);
    this.iteration = chosen;
    return checkpoints.flatMap(({ iteration, problem }) => (iteration !== null && problem ? [problem] : []));
  }
}
