// The runs, gathered into what the list shows: single runs, and sweeps with their settings.

import { byName } from "./format.js";

/** @import { Run, SweepResult, SweepResults } from "../types.js" */

/** @typedef {{ id: string, title: string, runs: Run[] }} Line What has one colour: a run, or all seeds of a setting. */

/**
 * @typedef {object} Group An entry of the list.
 * @property {string} id
 * @property {string} title
 * @property {Line[]} lines A run's own, or one for each setting.
 * @property {{ keys: string[], result?: SweepResult, problem?: string }} [sweep]
 */

/**
 * @param {Run} run
 * @returns {Line}
 */
export function lineOf(run) {
  return { id: run.name, title: run.sweep ? placeInSweep(run) : run.title, runs: [run] };
}

/**
 * The name that a sweep's result has for a run.
 * @param {Run} run
 */
export function placeInSweep(run) {
  return run.name.split("/").slice(-2).join("/");
}

/**
 * @param {Run[]} runs
 * @param {SweepResults} results
 * @returns {Group[]}
 */
export function gather(runs, results) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const run of runs.toSorted((a, b) => byName(a.name, b.name))) {
    if (!run.sweep) {
      groups.set(run.name, { id: run.name, title: run.title, lines: [lineOf(run)] });
      continue;
    }
    const { folder, title, setting } = run.sweep;
    // Sweeps of other keys may share a folder, which keeps the result of the last.
    const keys = [...setting.matchAll(/(?:^|\+)([\w.]+)=/g)].map((found) => found[1]);
    const [id, lineId] = [`${folder}/${keys.join("+")}=*`, run.name.slice(0, run.name.lastIndexOf("/"))];
    const group = groups.get(id) ?? { id, title, lines: [], sweep: { keys } };
    groups.set(id, group);
    const line = group.lines.find((known) => known.id === lineId);
    if (line) line.runs.push(run);
    else group.lines.push({ id: lineId, title: setting.replace(/\+(?=[\w.]+=)/g, " "), runs: [run] });
    const found = results[folder];
    if (!found || !group.sweep) continue;
    if ("Err" in found) group.sweep.problem = found.Err;
    else if (found.Ok.settings.some((each) => each.runs.some(({ dir }) => dir === placeInSweep(run))))
      group.sweep.result = found.Ok;
  }
  return [...groups.values()].sort((a, b) => byName(a.title, b.title));
}

/** @param {Group} group */
export function runsOf(group) {
  return group.lines.flatMap((line) => line.runs);
}

/**
 * Whether a sweep's trainer is at work, on a run or on the tournament.
 * @param {Group} group
 */
export function isHeld(group) {
  return runsOf(group).some((run) => run.sweep?.held);
}

/**
 * Whether every word of a filter stands in the name, the game or the state of one of a line's runs.
 * @param {Line} line
 * @param {string} filter
 */
export function matches(line, filter) {
  const words = filter.toLowerCase().split(/\s+/);
  const about = (/** @type {Run} */ run) =>
    [run.title, run.sweep && `sweep ${run.sweep.title}`, run.rules, run.state].join(" ").toLowerCase();
  return line.runs.some((run) => words.every((word) => about(run).includes(word)));
}
