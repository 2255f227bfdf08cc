// Which curves are shown, and in which colours.

import { lineOf, runsOf } from "./groups.js";

/** @import { Group, Line } from "./groups.js" */
/** @typedef {Line & { colour: number }} ShownLine */

/** Until the viewer chooses, so many of the newest runs are shown, or the newest sweep. */
const NEWEST = 3;

export class Selection {
  /** @type {Map<string, number>} */
  #colours = new Map();
  /** @type {Group[]} */
  #groups = [];

  /**
   * @param {string[] | null} chosen The ids of lines and of whole sweeps, whose later settings then come too.
   * @param {() => unknown} changed
   */
  constructor(chosen, changed) {
    this.chosen = chosen && new Set(chosen);
    this.changed = changed;
  }

  /**
   * The lines to show. Each keeps its colour for as long as it is shown.
   * @param {Group[]} groups
   * @returns {ShownLine[]}
   */
  lines(groups) {
    this.#groups = groups;
    const ids = this.chosen ?? newest(groups);
    const ofGroup = (/** @type {Group} */ group) => [
      ...group.lines.filter((line) => ids.has(line.id) || ids.has(group.id)),
      ...(group.sweep
        ? runsOf(group)
            .filter((run) => ids.has(run.name))
            .map(lineOf)
        : []),
    ];
    const lines = groups.flatMap(ofGroup);
    const shown = new Set(lines.map((line) => line.id));
    this.#colours = new Map([...this.#colours].filter(([id]) => shown.has(id)));
    // The settings of one sweep have the colours that they have in its report.
    if (new Set(lines.flatMap((line) => line.rank ?? [])).size === lines.length)
      this.#colours = new Map(lines.map((line) => [line.id, Number(line.rank)]));
    const [taken, titles] = [new Set(this.#colours.values()), lines.map((line) => line.title)];
    let free = 0;
    return lines.map((line) => {
      while (taken.has(free)) free++;
      const colour = this.#colours.get(line.id) ?? free++;
      this.#colours.set(line.id, colour);
      const isAmbiguous = titles.indexOf(line.title) !== titles.lastIndexOf(line.title);
      return { ...line, title: isAmbiguous ? line.id : line.title, colour };
    });
  }

  /**
   * What is chosen and is not there.
   * @param {Group[]} groups
   */
  missing(groups) {
    const ids = groups.flatMap((group) => [group, ...group.lines, ...runsOf(group).map(lineOf)].map(({ id }) => id));
    return [...(this.chosen ?? [])].filter((id) => !ids.includes(id));
  }

  /** @param {Group[]} groups */
  forgetMissing(groups) {
    this.missing(groups).forEach((id) => this.chosen?.delete(id));
    if (this.chosen?.size === 0) this.chosen = null;
  }

  /** @param {string} id */
  colour(id) {
    return this.#colours.get(id);
  }

  /**
   * @param {string[]} ids Of lines.
   * @param {boolean} isShown
   */
  set(ids, isShown) {
    const chosen = new Set([...this.#colours.keys()]);
    ids.forEach((id) => (isShown ? chosen.add(id) : chosen.delete(id)));
    for (const { id, lines, sweep } of this.#groups) {
      if (!sweep || !lines.every((line) => chosen.has(line.id))) continue;
      lines.forEach((line) => chosen.delete(line.id));
      chosen.add(id);
    }
    this.chosen = chosen;
    return this.changed();
  }

  clear() {
    this.chosen = new Set();
    return this.changed();
  }
}

/** @param {Group[]} groups */
function newest(groups) {
  const age = (/** @type {Group} */ group) => Math.min(...runsOf(group).map((run) => run.age ?? Number.MAX_VALUE));
  const sorted = groups.toSorted((a, b) => age(a) - age(b));
  const shown = sorted[0]?.sweep ? [sorted[0]] : sorted.filter((group) => !group.sweep).slice(0, NEWEST);
  return new Set(shown.map((group) => group.id));
}
