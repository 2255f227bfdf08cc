// The view of the runs and their curves, which follows them as they train.

import { replaceAddress } from "../addresses.js";
import { ask, newestOnly, pause } from "../api.js";
import { fill, html, write } from "../dom.js";
import { pageNotice } from "../notice.js";
import { keep, recall } from "../saved.js";
import { Chart } from "./chart.js";
import { Differences } from "./differences.js";
import { explainEmpty } from "./empty.js";
import { gather } from "./groups.js";
import { RunList } from "./list.js";
import { METRICS } from "./metrics.js";
import { resultCard } from "./result.js";
import { Selection } from "./selection.js";
import { seriesOf } from "./series.js";
import { finding } from "./state.js";
import { CurveStore } from "./store.js";
import { Strength } from "./strength.js";
import { Toolbar } from "./toolbar.js";

/** @import { Games } from "../types.js" */
/** @import { Group } from "./groups.js" */
/** @import { Look } from "./plot.js" */
/** @import { ShownLine } from "./selection.js" */

const POLL_MS = 1000;

/**
 * @param {HTMLElement} root
 * @param {URLSearchParams} query Each `run` to show, or `none`; and the toolbar's `by`, `smoothing` and `log`.
 * @param {Games} _games
 * @param {AbortSignal} lifetime
 */
export async function showTraining(root, query, _games, lifetime) {
  const isRecalled = query.size === 0;
  const dashboard = new Dashboard(
    isRecalled ? new URLSearchParams(recall("training") ?? "") : query,
    isRecalled,
    lifetime,
  );
  fill(root, html("h1", { class: "unseen" }, "Training"), dashboard.empty, dashboard.element);
  while (!lifetime.aborted) {
    if (!document.hidden) await dashboard.tell(() => dashboard.refresh());
    await pause(POLL_MS, lifetime);
  }
}

class Dashboard {
  /** @type {Group[]} */
  #groups = [];
  #store = new CurveStore();
  #differences = new Differences();
  #results = html("div", { class: "stack" });
  #missing = html("p", { class: "card warning", role: "status" });
  #nothing = html("p", { class: "card muted", hidden: true }, "Tick a run to see its curves.");
  /** What the charts and the sweeps' results were last drawn from. */
  #drawn = { charts: "", results: "" };
  empty = html("section", { class: "card stack empty", hidden: true });

  /**
   * @param {URLSearchParams} query
   * @param {boolean} isRecalled Whether that is from an earlier visit, which may have been to another folder.
   * @param {AbortSignal} lifetime
   */
  constructor(query, isRecalled, lifetime) {
    this.lifetime = lifetime;
    this.isRecalled = isRecalled;
    this.next = newestOnly(lifetime);
    const changed = () => this.#chose();
    this.selection = new Selection(query.has("run") || query.has("none") ? query.getAll("run") : null, changed);
    this.toolbar = new Toolbar(query, changed);
    this.list = new RunList({ selection: this.selection, store: this.#store, lifetime });
    const zoom = (/** @type {number[] | undefined} */ range) => this.toolbar.zoom(range);
    const redraw = () => {
      this.#drawn.charts = "";
      changed();
    };
    this.strength = new Strength(zoom, redraw, lifetime);
    this.charts = METRICS.map(({ title }) => new Chart(title, zoom, lifetime));
    const charts = html("div", { class: "charts" }, ...this.charts.map((chart) => chart.element));
    const parts = [
      this.toolbar.element,
      this.#missing,
      this.#nothing,
      this.strength.chart.element,
      this.#results,
      charts,
      this.#differences.element,
    ];
    this.element = html(
      "div",
      { class: "training", hidden: true },
      this.list.element,
      html("div", { class: "stack" }, ...parts),
    );
  }

  /**
   * Shows a failure until some work succeeds, and greys out what may be out of date meanwhile.
   * @param {() => Promise<unknown>} work
   */
  async tell(work) {
    try {
      await work();
      pageNotice.clear();
      this.element.classList.remove("stale");
    } catch (error) {
      if (pageNotice.show(error)) this.element.classList.add("stale");
    }
  }

  async refresh() {
    const { folder, runs, results } = await ask("runs", {}, this.lifetime);
    this.#groups = gather(runs, results);
    [this.empty.hidden, this.element.hidden] = [runs.length > 0, runs.length === 0];
    if (!this.empty.firstChild) fill(this.empty, ...explainEmpty(folder));
    if (this.isRecalled) this.selection.forgetMissing(this.#groups);
    this.isRecalled = false;
    await this.#update();
  }

  #chose() {
    const { chosen } = this.selection;
    const runs = chosen?.size === 0 ? [["none", ""]] : [...(chosen ?? [])].map((id) => ["run", id]);
    const query = String(new URLSearchParams([...runs, ...this.toolbar.query()]));
    replaceAddress(`#/training?${query}`);
    keep("training", query);
    this.tell(() => this.#update());
  }

  async #update() {
    const [lines, look] = [this.selection.lines(this.#groups), this.toolbar.look()];
    this.list.show(this.#groups);
    const missing = this.selection.missing(this.#groups);
    write(this.#missing, missing.length > 0 ? `This folder does not hold ${missing.join(", ")}.` : "");
    this.#showResults();
    await this.#store.fetch(lines, look, this.next());
    this.list.show(this.#groups);
    const states = lines.map(({ title, colour, runs }) => [title, colour, runs.map((run) => run.state)]);
    const state = JSON.stringify([look, this.#store.version, states]);
    if (state !== this.#drawn.charts) this.#draw(lines, look);
    this.#drawn.charts = state;
  }

  #showResults() {
    const colours = (/** @type {Group} */ group) => group.lines.map((line) => this.selection.colour(line.id));
    const sweeps = this.#groups.filter(
      (group) => group.sweep?.result && colours(group).some((colour) => colour !== undefined),
    );
    const state = JSON.stringify(sweeps.map((group) => [group.id, group.sweep, finding(group), colours(group)]));
    if (state !== this.#drawn.results) fill(this.#results, ...sweeps.map((group) => resultCard(group, this.selection)));
    this.#drawn.results = state;
  }

  /**
   * @param {ShownLine[]} lines
   * @param {Look} look
   */
  #draw(lines, look) {
    const seriesBy = (/** @type {string} */ key) =>
      lines.flatMap((line) =>
        seriesOf(line, (run) => this.#store.curves(run)?.curves[key], this.#store.means(line)?.curves[key]),
      );
    this.#nothing.hidden = lines.length > 0;
    this.strength.show(lines, this.#store, look);
    METRICS.forEach(({ key, heldOut, about }, at) => {
      const dashed = heldOut ? seriesBy(heldOut).map((series) => ({ ...series, isHeldOut: true })) : [];
      this.charts[at].show([...seriesBy(key), ...dashed], look, about);
    });
    this.#differences.show(lines, this.#store);
  }
}
