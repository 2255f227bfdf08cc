// The view in which a game is studied: the one that the address holds, or else the one that the browser has kept.

import { Refusal, ask } from "../api.js";
import { fill } from "../dom.js";
import { pageNotice } from "../notice.js";
import { recall } from "../saved.js";
import { Desk } from "./desk.js";
import { Study } from "./study.js";

/** @import { Games, Setup } from "../types.js" */
/** @import { Move } from "./tree.js" */

/**
 * @param {HTMLElement} root
 * @param {URLSearchParams} query The `rules`, `position` and `moves`, and how many are made, `at`. Or a `run`,
 * whose sample of games it then opens.
 * @param {Games} games
 * @param {AbortSignal} lifetime
 */
export async function showAnalysis(root, query, games, lifetime) {
  const excuse = (/** @type {string} */ what) => (/** @type {unknown} */ error) => {
    if (!(error instanceof Refusal)) throw error;
    pageNotice.show(new Refusal(`${what}: ${error.message}`));
    return undefined;
  };
  const setup = {
    rules: query.get("rules") ?? games.first,
    position: query.get("position") ?? "",
    moves: query.get("moves") ?? "",
  };
  let study = await Study.kept(lifetime).catch(excuse("The game that this browser kept cannot be shown"));
  const run = query.get("run");
  let end = study && (query.size > 0 && run === null ? lineOf(study, setup) : undefined);
  if (run !== null) {
    const sample = await sampleOf(run, lifetime).catch(excuse("The run's games cannot be shown"));
    if (sample && (study?.mayBeReplaced() ?? true)) [study, end] = [sample, sample.start];
  } else if (query.size > 0 && !end) {
    const linked = await Study.ofMoves(setup, lifetime).catch(excuse("The address holds no game"));
    if (linked && (study?.mayBeReplaced() ?? true)) [study, end] = [linked, linked.start.line().at(-1) ?? linked.start];
  }
  study ??= await Study.ofMoves({ rules: games.first, position: "", moves: "" }, lifetime);
  const shown = end
    ? ([study.start, ...end.path()][Number(query.get("at") ?? NaN)] ?? end)
    : moveAt(study, recall("place") ?? "");
  const desk = new Desk(games, lifetime, study);
  await desk.open(study, shown ?? study.start, false);
  fill(root, desk.element);
  desk.reveal();
}

/**
 * The last game of a run's sample, with the others beside it.
 * @param {string} run
 * @param {AbortSignal} signal
 */
async function sampleOf(run, signal) {
  const entries = await ask("sample", { run }, signal);
  return Study.ofFile({ name: "games.ogn", entries, at: entries.findLastIndex((entry) => "rules" in entry) }, signal);
}

/**
 * @param {Study} study
 * @param {string} letters
 */
function moveAt(study, letters) {
  /** @type {Move | undefined} */
  let move = study.start;
  for (const letter of letters) move = move?.child(letter);
  return move;
}

/**
 * The last move of the study's line that is this game, if it has such a line.
 * @param {Study} study
 * @param {Setup} setup
 */
function lineOf(study, { rules, position, moves }) {
  const move = study.setup.rules === rules && study.setup.position === position ? moveAt(study, moves) : undefined;
  return move?.next() ? undefined : move;
}
