// How a sweep stands, as its badge, its card and the filter all tell it.

import { placeInSweep, runsOf } from "./groups.js";

/** @import { Run, RunState } from "../types.js" */
/** @import { Group, Line } from "./groups.js" */

/** @type {RunState[]} A sweep has the first of these that one of its runs has. */
const PRESSING = ["going", "killed", "stopped", "unfinished", "failed", "finished"];

/**
 * How many runs are in each state.
 * @param {Run[]} runs
 */
export function tally(runs) {
  const counts = PRESSING.map((state) => ({ state, count: runs.filter((run) => run.state === state).length }));
  return counts.filter(({ count }) => count > 0);
}

/**
 * Whether a sweep's trainer is at work, on a run or on the tournament.
 * @param {Group} group
 */
function isHeld(group) {
  return runsOf(group).some((run) => run.sweep?.held);
}

/** @param {Group} group */
function hasEnded(group) {
  return runsOf(group).every(({ state }) => state === "finished" || state === "failed");
}

/**
 * What a sweep's result says of one of its runs.
 * @param {Group} group
 * @param {Run} run
 */
function rated({ sweep }, run) {
  return sweep?.result?.settings.flatMap(({ runs }) => runs).find(({ dir }) => dir === placeInSweep(run));
}

/**
 * Whether a run has trained on since the tournament.
 * @param {Group} group
 */
export function isOutdated(group) {
  return runsOf(group).some((run) => (run.iteration ?? 0) > (rated(group, run)?.iteration ?? Infinity));
}

/**
 * Whether a sweep has a result that covers all its training.
 * @param {Group} group
 */
function isCovered(group) {
  return hasEnded(group) && !isOutdated(group) && runsOf(group).every((run) => rated(group, run));
}

/**
 * A sweep whose runs have all ended still needs its tournament.
 * @param {Group} group
 * @returns {RunState}
 */
export function stateOf(group) {
  if (isHeld(group)) return "going";
  const [{ state }] = tally(runsOf(group));
  return group.sweep && state === "finished" && !isCovered(group) ? "unfinished" : state;
}

/**
 * What a sweep has found, in a sentence or two.
 * @param {Group} group
 */
export function finding(group) {
  const result = group.sweep?.result;
  const isPlaying = runsOf(group).some((run) => run.sweep?.tournament);
  if (isPlaying && hasEnded(group)) return "Its networks are playing their tournament.";
  const next = "The sweep's command plays a tournament after the last run.";
  if (!result) return group.sweep?.problem ?? `No result yet. ${next}`;
  if (isOutdated(group)) return `Its networks have trained on since their last tournament. ${next}`;
  return result.verdict + (isCovered(group) ? "" : " That result does not cover all the training in this folder.");
}

/**
 * The seconds of training that a sweep still needs, if each run to come takes as long as the one that is going.
 * @param {Group} group
 * @param {Run} going
 */
export function timeLeft(group, { seconds, left, sweep }) {
  if (left === null) return null;
  const trained = new Map(runsOf(group).map((run) => [placeInSweep(run), run.seconds]));
  const needs = (sweep?.queue ?? []).map((run) => Math.max(0, seconds + left - (trained.get(run) ?? 0)));
  return needs.reduce((sum, more) => sum + more, left);
}

/**
 * The lines of a group for which every word of a filter stands in a run's name or game, or begins its state or the
 * group's.
 * @param {Group} group
 * @param {string} filter
 * @returns {Line[]}
 */
export function matching(group, filter) {
  const [words, state] = [filter.toLowerCase().split(/\s+/), stateOf(group)];
  const passes = (/** @type {Run} */ run) => {
    const about = [run.title, run.sweep && `sweep ${run.sweep.title} ${run.sweep.setting}`, run.rules].join(" ");
    return words.every(
      (word) => about.toLowerCase().includes(word) || [state, run.state].some((own) => own.startsWith(word)),
    );
  };
  return group.lines.filter((line) => line.runs.some(passes));
}
