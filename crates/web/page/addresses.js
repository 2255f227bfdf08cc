// The addresses by which one view leads to another.

/** @import { Setup } from "./types.js" */

export const GUIDE_ADDRESS = "#/play?guide";

/**
 * @param {Setup} setup
 * @param {number} at The number of moves made on the board shown.
 */
export function analysisAddress(setup, at) {
  const parts = Object.entries({ ...setup, at: at < setup.moves.length ? String(at) : "" });
  return `#/analyse?${new URLSearchParams(parts.filter(([, value]) => value))}`;
}

/**
 * @param {string} run
 * @param {string} rules
 * @param {number | undefined} iteration
 */
export function playAddress(run, rules, iteration) {
  return `#/play?${new URLSearchParams({ run, rules, iteration: String(iteration ?? "") })}`;
}

/** @param {string} run */
export function sampleAddress(run) {
  return `#/analyse?${new URLSearchParams({ run })}`;
}

/**
 * Changes the address without leaving the view.
 * @param {string} address
 */
export function replaceAddress(address) {
  try {
    history.replaceState(null, "", address);
  } catch {
    // Some browsers refuse to do that as often as a held key asks for it.
  }
}
