// The chart of strength. Elos on different scales cannot be compared, so it shows one scale at a time.

import { arrange, counted, html, option, write } from "../dom.js";
import { Chart } from "./chart.js";
import { hasBands } from "./plot.js";
import { seriesOf } from "./series.js";

/** @import { Run } from "../types.js" */
/** @import { Look } from "./plot.js" */
/** @import { ShownLine } from "./selection.js" */
/** @import { CurveStore } from "./store.js" */

export class Strength {
  #scale = html("select", { "aria-label": "Scale" });
  #warning = html("span");
  #note = html("p", { class: "warning scales", role: "status" }, this.#warning, " ", this.#scale);
  /** The scale that the viewer has chosen. */
  #chosen = "";

  /**
   * @param {(range: number[] | undefined) => unknown} zoom
   * @param {() => unknown} changed
   * @param {AbortSignal} lifetime
   */
  constructor(zoom, changed, lifetime) {
    this.chart = new Chart("Strength", zoom, lifetime);
    this.chart.element.classList.add("wide");
    this.chart.element.append(this.#note);
    this.#scale.addEventListener("change", () => {
      this.#chosen = this.#scale.value;
      changed();
    });
  }

  /**
   * @param {ShownLine[]} lines
   * @param {CurveStore} store
   * @param {Look} look
   */
  show(lines, store, look) {
    const ratings = (/** @type {Run} */ run) =>
      new Map(
        Object.entries(store.curves(run)?.ratings ?? {}).map(([scale, curve]) => [scale || ownLadder(run), curve]),
      );
    const runs = lines.flatMap((line) => line.runs);
    const used = runs.flatMap((run) => [...ratings(run).keys()]);
    const count = (/** @type {string} */ scale) => used.filter((other) => other === scale).length;
    const scales = [...new Set(used)].sort((a, b) => count(b) - count(a));
    const scale = scales.includes(this.#chosen) ? this.#chosen : (scales[0] ?? "");
    const old = [...this.#scale.options];
    arrange(
      this.#scale,
      scales.map((name) => old.find(({ value }) => value === name) ?? option(name)),
    );
    [this.#scale.value, this.#scale.hidden] = [scale, scales.length < 2];

    const [drawn, others] = [true, false].map((isOn) =>
      runs.filter((run) => ratings(run).size > 0 && ratings(run).has(scale) === isOn),
    );
    const efforts = new Set(drawn.flatMap((run) => store.curves(run)?.settings?.["rating.simulations"] ?? []));
    const warnings = [
      efforts.size > 1 &&
        "These runs are rated with different rating.simulations, so the curves do not compare their networks alone.",
      others.length > 0 &&
        `Ratings on different scales cannot be compared, so this leaves out ${others.length > 3 ? counted(others.length, "run") : others.map((run) => run.title).join(", ")}.`,
      scales.length > 1 && "Scale:",
    ];
    write(this.#warning, warnings.filter(Boolean).join(" "));
    this.#note.hidden = !warnings.some(Boolean);
    const series = lines.flatMap((line) =>
      seriesOf(line, (run) => ratings(run).get(scale), store.means(line)?.ratings[scale]),
    );
    this.chart.show(
      series,
      look,
      `Elo on ${scale}, where greedy is 0${hasBands(series) ? ", with 95% intervals" : ""}`,
    );
  }
}

/**
 * The scale of ratings that name none, as the oldest runs do.
 * @param {Run} run
 */
function ownLadder(run) {
  return `the ladder of ${run.title}`;
}
