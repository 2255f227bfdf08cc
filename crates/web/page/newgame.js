// The dialog that begins a game.

import { ask } from "./api.js";
import { attempt, button, field, html, option } from "./dom.js";
import { OpponentForm } from "./opponent.js";
import { RulesForm } from "./rules.js";

/** @import { Games, Opponent, Setup } from "./types.js" */
/** @typedef {{ setup: Setup, seat: number, opponent: Opponent, seed: number }} Sitting A game, and who plays it. */

/**
 * @param {Setup} setup
 * @param {number} seat
 * @param {Opponent} opponent
 * @returns {Sitting}
 */
export function sitDown(setup, seat, opponent) {
  return { setup, seat, opponent, seed: Math.floor(Math.random() * 2 ** 32) };
}

/**
 * @param {Games} games
 * @param {AbortSignal} lifetime
 * @param {(sitting: Sitting) => unknown} begin
 */
export function newGameDialog(games, lifetime, begin) {
  const rules = new RulesForm(games, lifetime);
  const opponent = new OpponentForm(games, lifetime, (wanted) => rules.load(wanted));
  const seat = html(
    "select",
    {},
    option("0", "South, moving first"),
    option("1", "North"),
    option("", "Either, by lot"),
  );
  const problem = html("p", { class: "problem", role: "alert" });
  const start = async () => {
    const { setup } = await ask("game", { rules: rules.rules() }, lifetime);
    opponent.check(setup.rules);
    element.close();
    attempt(() => begin(sitDown(setup, Number(seat.value || Math.round(Math.random())), opponent.opponent())));
  };
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(start, problem);
  };
  const actions = html(
    "div",
    { class: "actions" },
    html("button", { class: "primary" }, "Start"),
    button("Cancel", () => element.close()),
  );
  const parts = [
    html("h2", {}, "New game"),
    opponent.element,
    field("You play", seat),
    rules.element,
    problem,
    actions,
  ];
  /** @type {HTMLDialogElement} */
  const element = html("dialog", { "aria-label": "New game" }, html("form", { class: "stack", onsubmit }, ...parts));

  /** @param {Sitting} last */
  async function open(last) {
    seat.value = String(last.seat);
    problem.textContent = "";
    await opponent.load(last.opponent);
    await rules.load(last.setup.rules);
    element.showModal();
  }
  return { element, open };
}
