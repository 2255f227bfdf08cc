// The dialog that begins a game.

import { formDialog } from "../dialog.js";
import { counted, field, html, option } from "../dom.js";
import { RulesForm, gameName } from "../rules.js";
import { Shelf } from "../shelf.js";
import { OpponentForm, checkOpponent } from "./opponent.js";

/** @import { Games, Opponent, Setup, View } from "../types.js" */

/**
 * @typedef {object} Sitting A game, and who plays it.
 * @property {Setup} setup
 * @property {number} seat
 * @property {Opponent} opponent
 * @property {number} seed
 * @property {string[]} hinted The moves that had been made each time a hint was given.
 */

export const sittings = new Shelf(
  "game",
  "#/play",
  "Other games under way",
  (/** @type {Sitting} */ { setup }) => `${gameName(setup.rules)}, ${counted(setup.moves.length, "move")}`,
);

/** @param {View} view */
export function isUnderWay(view) {
  return view.result === null && view.movers.length >= 2;
}

/**
 * @param {Setup} setup
 * @param {number} seat
 * @param {Opponent} opponent
 * @returns {Sitting}
 */
export function sitDown(setup, seat, opponent) {
  return { setup, seat, opponent, seed: Math.floor(Math.random() * 2 ** 32), hinted: [] };
}

/**
 * @param {Games} games
 * @param {AbortSignal} lifetime
 * @param {(sitting: Sitting, view: View) => void} begin
 */
export function newGameDialog(games, lifetime, begin) {
  const rules = new RulesForm(games, lifetime, undefined, (view) => opponents.rename(view.champion));
  /** @type {OpponentForm} */
  const opponents = new OpponentForm(games, lifetime, (wanted) => rules.load(wanted));
  const seats = [option("0", "South, moving first"), option("1", "North"), option("", "Either, by lot")];
  const seat = html("select", {}, ...seats);
  const start = async (/** @type {AbortSignal} */ signal) => {
    const [view, opponent] = [await rules.checked(signal), opponents.opponent()];
    if (!view) return false;
    await checkOpponent(opponent, view.setup, games, signal);
    begin(sitDown(view.setup, Number(seat.value || Math.round(Math.random())), opponent), view);
    return true;
  };
  const parts = [opponents.element, field("You play", seat), rules.element];
  const element = formDialog("New game", parts, "Start", start, lifetime);

  /** @param {Sitting} last */
  async function open(last) {
    seat.value = String(last.seat);
    await Promise.all([opponents.load(last.opponent), rules.load(last.setup.rules)]);
    element.showModal();
  }
  return { element, open };
}
