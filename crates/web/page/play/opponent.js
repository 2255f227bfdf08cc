// The form for choosing whom to play.

import { Refusal, ask } from "../api.js";
import { CheckpointList } from "../checkpoints.js";
import { field, fill, html, option } from "../dom.js";

/** @import { Games, Network, Opponent, Setup } from "../types.js" */

const RUN = "run:";

/**
 * @param {Opponent} opponent
 * @param {boolean} [hasChampion] Whether a network ships for the game. Otherwise random playouts stand in its place.
 */
export function opponentName({ player, run, title, iteration }, hasChampion = true) {
  if (player === "person") return "A second person";
  if (player === "champion") return hasChampion ? "The champion" : "Random playouts";
  if (run === undefined) return player.replace("level=", hasChampion ? "Level " : "Random playouts at level ");
  if (run.endsWith(".safetensors")) return run;
  return `${title ?? run}, ${iteration === undefined ? "latest checkpoint" : `iteration ${iteration}`}`;
}

/**
 * @param {Opponent} opponent
 * @param {{ game: Setup, seed?: number, ms?: number }} request
 * @param {AbortSignal} signal
 */
export function askMove({ player, run, iteration }, request, signal) {
  return ask("move", { ...request, player, run, iteration }, signal);
}

/**
 * Fails unless the opponent can play this game, so that no game is given up for one that cannot begin.
 * @param {Opponent} opponent
 * @param {Setup} game
 * @param {Games} games
 * @param {AbortSignal} signal
 */
export async function checkOpponent(opponent, game, games, signal) {
  if (opponent.run !== undefined) return void (await askMove(opponent, { game, ms: 1 }, signal));
  if (!builtInOpponents(games).includes(opponent.player))
    throw new Refusal(`There are levels from 1 to ${games.levels}.`);
}

/** @param {Games} games */
function builtInOpponents({ levels }) {
  return [...Array.from({ length: levels }, (_, at) => `level=${at + 1}`), "champion", "person"];
}

export class OpponentForm {
  /** @type {Network[]} */
  #networks = [];
  #hasChampion = true;

  /**
   * @param {Games} games
   * @param {AbortSignal} lifetime
   * @param {(rules: string) => unknown} needs Is told the rules of a network that was chosen.
   */
  constructor(games, lifetime, needs) {
    this.games = games;
    this.lifetime = lifetime;
    this.checkpoints = new CheckpointList(lifetime);
    this.checkpointField = field("Checkpoint", this.checkpoints.element);
    const onchange = async () => {
      const rules = this.#network()?.rules;
      await Promise.all([this.#showCheckpoints(undefined), rules && needs(rules)]);
    };
    this.select = html("select", { onchange });
    this.element = html("div", { class: "stack" }, field("Opponent", this.select), this.checkpointField);
  }

  /** @param {Opponent} opponent */
  async load({ player, run, iteration }) {
    this.#networks = await ask("networks", {}, this.lifetime);
    const builtIn = builtInOpponents(this.games).map((name) =>
      option(name, opponentName({ player: name }, this.#hasChampion)),
    );
    const own = this.#networks.map((each) => option(RUN + each.run, `${each.title} (${each.rules})`));
    fill(this.select, ...builtIn, own.length > 0 && html("optgroup", { label: "In your runs folder" }, ...own));
    this.select.value = run === undefined ? player : RUN + run;
    this.select.value ||= "champion";
    await this.#showCheckpoints(iteration);
  }

  /** @param {boolean} hasChampion Whether a network ships for the rules that are now chosen. */
  rename(hasChampion) {
    this.#hasChampion = hasChampion;
    for (const choice of this.select.options)
      if (!choice.value.startsWith(RUN)) choice.text = opponentName({ player: choice.value }, hasChampion);
  }

  /** @returns {Opponent} */
  opponent() {
    const network = this.#network();
    if (!network) return { player: this.select.value };
    const iteration = network.isRun ? this.checkpoints.iteration : undefined;
    return { player: "checkpoint", run: network.run, title: network.title, iteration };
  }

  #network() {
    return this.#networks.find(({ run }) => RUN + run === this.select.value);
  }

  /** @param {number | undefined} iteration */
  async #showCheckpoints(iteration) {
    const network = this.#network();
    this.checkpointField.hidden = !network?.isRun;
    if (network?.isRun) await this.checkpoints.begin(network.run, iteration);
  }
}
