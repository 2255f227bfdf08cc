// The end of a game: its score, and the level that was played.

import { ask } from "./api.js";
import { attempt, fill, html, signed } from "./dom.js";
import { analysisAddress } from "./exchange.js";
import { SEATS } from "./types.js";

/** @import { Judgement, Result, View } from "./types.js" */

/** Of a longer game only the last so many moves are judged, so that the wait stays short. */
const MOST_MOVES = 600;
/** A move that gives up less value is not worth telling of. */
const LEAST_COST = 0.05;

/** @param {Result} result */
export function scoreTable({ ending, points, parts, uncounted }) {
  const row = (/** @type {[string, number[]]} */ [name, seeds]) =>
    html("tr", {}, html("th", { scope: "row" }, name), ...seeds.map((count) => html("td", {}, count)));
  const head = html("tr", {}, html("td"), ...SEATS.map((seat) => html("th", { scope: "col" }, seat)));
  const body = [
    html("thead", {}, head),
    html("tbody", {}, ...parts.map(row)),
    html("tfoot", {}, row(["Score", points])),
  ];
  const rest = uncounted > 0 ? ` The ${uncounted} left on the board count for nobody.` : "";
  return html(
    "div",
    {},
    html("p", {}, `The game is over: ${ending}.${rest}`),
    html("table", { class: "score" }, ...body),
  );
}

/**
 * Tells each person's level and costliest mistake, once the server has gone over the game.
 * @param {View} view
 * @param {number[]} people Their seats.
 * @param {AbortSignal} signal
 */
export function verdict({ setup, movers }, people, signal) {
  const element = html(
    "div",
    { class: "verdict", role: "status" },
    html("p", { class: "muted" }, "Going over the game…"),
  );
  /** @type {Judgement[]} */
  const judged = [];
  const tell = (/** @type {number} */ seat, /** @type {string} */ level) => {
    const own = judged.filter((move) => movers[move.number - 1] === seat && move.cost >= LEAST_COST);
    const [worst] = own.sort((a, b) => b.cost - a.cost);
    const who = people.length > 1 ? SEATS[seat] : "You";
    if (!worst) return html("p", {}, `${who} played like ${level}, with no mistake worth telling of.`);
    const href = analysisAddress(setup, worst.number - 1);
    const move = html("a", { href }, `${setup.moves[worst.number - 1]} at move ${worst.number}`);
    const cost = `, where ${worst.best} was better (${signed(worst.cost)}).`;
    return html("p", {}, `${who} played like `, html("b", {}, level), ". The costliest move was ", move, cost);
  };
  const request = { game: setup, from: Math.max(0, setup.moves.length - MOST_MOVES) };
  attempt(() =>
    ask("review", request, signal, (line) => {
      if (!("levels" in line)) judged.push(line);
      else fill(element, ...line.levels.map((level, seat) => people.includes(seat) && level && tell(seat, level)));
    }),
  );
  return element;
}
