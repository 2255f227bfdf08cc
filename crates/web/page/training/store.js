// The curves of the runs that are shown, fetched when they change.

import { Refusal, ask } from "../api.js";
import { counted } from "../dom.js";
import { sentence } from "../notice.js";
import { METRIC_KEYS } from "./metrics.js";

/** @import { Curves, Means, Run } from "../types.js" */
/** @import { ShownLine } from "./selection.js" */
/** @typedef {{ by: string, range?: number[] }} Window The axis, and the part of it that is zoomed into. */

/** The points of one curve, and of all the runs' curves in one chart. */
const [MOST_POINTS, LEAST_POINTS, CHART_POINTS] = [600, 60, 12_000];
/** A browser has six connections to a server. */
const AT_ONCE = 4;

/** @param {ShownLine} line */
function nameOf({ runs }) {
  return runs[0].name;
}

/** @param {Curves} curves */
function troubleOf({ damaged, repeated }) {
  const troubles = [
    damaged > 0 && `${counted(damaged, "line")} of its metrics cannot be read.`,
    repeated > 0 && `Its metrics have ${counted(repeated, "repeated line")}, which the charts leave out.`,
  ];
  return troubles.filter(Boolean).join(" ");
}

export class CurveStore {
  /** @type {Map<string, { asked: string, curves?: Curves, trouble: string }>} */
  #kept = new Map();
  /** @type {Map<string, { asked: string, means: Means }>} */
  #means = new Map();
  /** Changes whenever some curves do. */
  version = 0;

  /**
   * Fetches what has changed. If it fails or is called off, what has come is kept for the next try.
   * @param {ShownLine[]} lines
   * @param {Window} window
   * @param {AbortSignal} signal
   */
  async fetch(lines, { by, range }, signal) {
    const runs = [...new Set(lines.flatMap((line) => line.runs))];
    // Few sizes are used, so that one more run does not make all the others be fetched anew.
    const fits = (/** @type {number} */ size) => size * runs.length <= CHART_POINTS;
    const points = [MOST_POINTS, MOST_POINTS / 3].find(fits) ?? LEAST_POINTS;
    for (const run of runs) if (run.age === null && this.#kept.delete(run.name)) this.version++;
    const waiting = runs.filter((run) => run.age !== null);
    const work = async () => {
      for (let run = waiting.shift(); run; run = waiting.shift()) {
        const asked = JSON.stringify([run.stamp, run.problems, by, range, points]);
        if (this.#kept.get(run.name)?.asked === asked) continue;
        const request = { run: run.name, by, range, points, metrics: METRIC_KEYS };
        const answer = await ask("curves", request, signal).catch((error) => {
          if (error instanceof Refusal) return sentence(error);
          throw error;
        });
        if (typeof answer === "string") this.#kept.set(run.name, { asked, trouble: answer });
        else this.#kept.set(run.name, { asked, curves: answer, trouble: troubleOf(answer) });
        this.version++;
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    for (const line of lines.filter((line) => line.runs.length > 1)) {
      const readable = line.runs.filter((run) => this.curves(run));
      const request = { runs: readable.map((run) => [run.name, run.state === "finished"]), by, range };
      const asked = JSON.stringify([request, readable.map((run) => run.stamp)]);
      if (this.#means.get(nameOf(line))?.asked === asked) continue;
      this.#means.set(nameOf(line), { asked, means: await ask("means", request, signal) });
      this.version++;
    }
  }

  /** @param {ShownLine} line */
  means(line) {
    return this.#means.get(nameOf(line))?.means;
  }

  /** @param {Run} run */
  curves(run) {
    return this.#kept.get(run.name)?.curves;
  }

  /**
   * What is wrong with a run's metrics.
   * @param {Run} run
   */
  trouble(run) {
    return this.#kept.get(run.name)?.trouble ?? "";
  }
}
