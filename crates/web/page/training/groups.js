// The runs, gathered into what the list shows: single runs, and sweeps with their settings.

import { byName } from "./format.js";

/** @import { Run, RunState, SweepResult, SweepResults } from "../types.js" */

/**
 * @typedef {object} Line What has one colour: a run, or all seeds of a setting.
 * @property {string} id
 * @property {string} title
 * @property {Run[]} runs
 * @property {number} [rank] A setting's place among the curves of its sweep's report.
 */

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
  return {
    id: run.name,
    title: run.sweep ? `${run.sweep.setting}/${run.name.split("/").at(-1)}` : run.title,
    runs: [run],
  };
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
    const { folder, title, keys, setting } = run.sweep;
    // Sweeps of other keys may share a folder, which keeps the result of the last.
    const [id, lineId] = [`${folder}/${keys.join("+")}=*`, run.name.slice(0, run.name.lastIndexOf("/"))];
    const group = groups.get(id) ?? { id, title, lines: [], sweep: { keys } };
    groups.set(id, group);
    let line = group.lines.find((known) => known.id === lineId);
    if (!line) group.lines.push((line = { id: lineId, title: setting, runs: [] }));
    line.runs.push(run);
    const found = results[folder];
    if (!found || !group.sweep) continue;
    if ("Err" in found) {
      group.sweep.problem = found.Err;
      continue;
    }
    const rank = found.Ok.settings.findIndex((each) => each.runs.some(({ dir }) => dir === placeInSweep(run)));
    if (rank >= 0) [group.sweep.result, line.rank] = [found.Ok, rank];
  }
  return [...groups.values()].sort((a, b) => byName(a.title, b.title));
}

/** @param {Group} group */
export function runsOf(group) {
  return group.lines.flatMap((line) => line.runs);
}
