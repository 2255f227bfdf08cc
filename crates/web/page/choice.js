// The names of moves, and the move that a key or a click means. What names no legal move is refused.

import { Refusal } from "./api.js";
import { SEATS } from "./types.js";

/** @import { View } from "./types.js" */

/**
 * What a move is called: its letter, after its number in games whose players number the holes.
 * @param {View} view
 * @param {string} letter
 */
export function moveName({ holes }, letter) {
  return `${holes.find((hole) => hole.letter === letter)?.number ?? ""}${letter}`;
}

/**
 * @param {View} view
 * @param {string} key A hole's letter, or the number of one of the mover's.
 * @param {boolean} isEitherCase Whether `a` may stand for the mover's `A`. That is safe only if one side is played.
 * @returns {string} The letter of a legal move.
 */
export function moveNamed(view, key, isEitherCase) {
  if (view.result) throw new Refusal("The game is over.");
  const own = view.holes.filter((hole) => hole.owner === view.mover);
  const hole =
    own.find(({ letter, number }) => key === letter || key === `${number}`) ??
    own.find(({ letter }) => isEitherCase && key.toLowerCase() === letter.toLowerCase()) ??
    view.holes.find(({ letter }) => key === letter);
  const legal = view.legal.map((move) => view.holes[move.hole].letter);
  if (hole && legal.includes(hole.letter)) return hole.letter;
  const why = () => {
    if (!hole) return `No hole is called ${key}`;
    if (hole.weg) return `Hole ${hole.letter} is a ${view.captured}`;
    if (hole.owner !== view.mover) return `Hole ${hole.letter} is ${SEATS[hole.owner]}'s`;
    if (hole.seeds < Number(view.options.min_lift))
      return `Hole ${hole.letter} ${hole.seeds ? "has too few seeds" : "is empty"}`;
    return `Hole ${hole.letter} would leave ${SEATS[1 - view.mover]} without seeds`;
  };
  throw new Refusal(
    `${why()}. ${SEATS[view.mover]} can play ${legal.map((letter) => moveName(view, letter)).join(", ")}.`,
  );
}
