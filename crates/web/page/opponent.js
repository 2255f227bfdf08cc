// The form for choosing whom to play.

import { ask } from "./api.js";
import { field, fill, html, option } from "./dom.js";

/** @import { Games, Opponent, Run } from "./types.js" */

const RUN = "run:";

/** @param {Opponent} opponent */
export function opponentName({ player, run, iteration }) {
  if (run !== undefined) return `${run}, ${iteration === undefined ? "latest checkpoint" : `iteration ${iteration}`}`;
  return { person: "A second person", champion: "The champion" }[player] ?? player.replace("level=", "Level ");
}

/**
 * Fills a list with the checkpoints of a run. The latest has the empty value.
 * @param {HTMLSelectElement} select
 * @param {string} run
 * @param {AbortSignal} signal
 */
export async function listCheckpoints(select, run, signal) {
  const values = ["", ...(await ask("checkpoints", { run }, signal)).map(String)];
  if (values.join() === [...select.options].map((old) => old.value).join()) return;
  const chosen = select.value;
  fill(select, ...values.map((value) => option(value, value ? `Iteration ${value}` : "Latest")));
  if (values.includes(chosen)) select.value = chosen;
}

export class OpponentForm {
  /** @type {Run[]} */
  #runs = [];
  #iteration = html("select");
  #iterationField = field("Checkpoint", this.#iteration);

  /**
   * @param {Games} games
   * @param {AbortSignal} lifetime
   * @param {(rules: string) => unknown} needs Is told the rules of a run that was chosen.
   */
  constructor(games, lifetime, needs) {
    this.games = games;
    this.lifetime = lifetime;
    const onchange = async () => {
      const rules = this.#run()?.rules;
      await Promise.all([this.#showCheckpoints(), rules && needs(rules)]);
    };
    this.select = html("select", { onchange });
    this.element = html("div", { class: "stack" }, field("Opponent", this.select), this.#iterationField);
  }

  /** @param {Opponent} opponent */
  async load({ player, run, iteration }) {
    this.#runs = (await ask("runs", {}, this.lifetime)).runs.filter((each) => each.rules);
    const levels = Array.from({ length: this.games.levels }, (_, at) => `level=${at + 1}`);
    const builtIn = [...levels, "champion", "person"].map((name) => option(name, opponentName({ player: name })));
    const runs = this.#runs.map((each) => option(RUN + each.name, `${each.name} (${each.rules})`));
    fill(this.select, ...builtIn, runs.length > 0 && html("optgroup", { label: "Your runs" }, ...runs));
    this.select.value = run === undefined ? player : RUN + run;
    this.select.value ||= "champion";
    await this.#showCheckpoints();
    this.#iteration.value = String(iteration ?? "");
    this.#iteration.value ||= "";
  }

  /**
   * Refuses a run that plays by other rules.
   * @param {string} rules
   */
  check(rules) {
    const run = this.#run();
    if (run && run.rules !== rules) throw new Error(`${run.name} plays only ${run.rules}; choose another opponent.`);
  }

  /** @returns {Opponent} */
  opponent() {
    const [run, iteration] = [this.#run()?.name, this.#iteration.value];
    if (run === undefined) return { player: this.select.value };
    return { player: "checkpoint", run, iteration: iteration ? Number(iteration) : undefined };
  }

  #run() {
    return this.#runs.find((run) => RUN + run.name === this.select.value);
  }

  async #showCheckpoints() {
    const run = this.#run();
    this.#iterationField.hidden = !run;
    if (run) await listCheckpoints(fill(this.#iteration), run.name, this.lifetime);
  }
}
