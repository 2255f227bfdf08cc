// A sweep's entry in the list: a row for each setting, under which its runs can be opened.

import { arrange, counted, html, write } from "../dom.js";
import { sentence } from "../notice.js";
import { tint } from "./colours.js";
import { RunEntry, progressText, showState } from "./entry.js";
import { duration } from "./format.js";
import { lineOf, runsOf } from "./groups.js";
import { finding, stateOf, tally, timeLeft } from "./state.js";

/** @import { Context } from "./entry.js" */
/** @import { Group, Line } from "./groups.js" */

/**
 * The entries of some items, each made when its item first comes.
 * @template {{ element: HTMLElement }} E
 * @template T
 * @param {Map<string, E>} entries
 * @param {HTMLElement} list Gets their elements.
 * @param {[string, T][]} items Each with its id.
 * @param {(item: T) => E} make
 * @returns {[E, T][]}
 */
export function entriesOf(entries, list, items, make) {
  for (const [id, item] of items) if (!entries.has(id)) entries.set(id, make(item));
  const found = items.map(([id, item]) => /** @type {[E, T]} */ ([entries.get(id), item]));
  arrange(
    list,
    found.map(([entry]) => entry.element),
  );
  return found;
}

class SettingEntry {
  /** @type {Map<string, RunEntry>} */
  #entries = new Map();
  #summary = html("summary", { class: "muted" });
  #list = html("ul");
  #details = html("details", {}, this.#summary, this.#list);

  /**
   * @param {Line} line
   * @param {Context} context
   */
  constructor(line, context) {
    this.line = line;
    this.context = context;
    /** @type {HTMLInputElement} */
    this.box = html("input", { type: "checkbox", onchange: () => context.selection.set([line.id], this.box.checked) });
    this.#details.addEventListener("toggle", () => this.show(this.line));
    this.element = html(
      "li",
      { class: "setting" },
      html("label", {}, this.box, html("b", {}, line.title)),
      this.#details,
    );
  }

  /** @param {Line} line */
  show(line) {
    const colour = this.context.selection.colour(line.id);
    [this.line, this.box.checked] = [line, colour !== undefined];
    tint(this.element, colour);
    write(
      this.#summary,
      tally(line.runs)
        .map(({ state, count }) => `${count} ${state}`)
        .join(", "),
    );
    if (!this.#details.open) return;
    const runs = entriesOf(
      this.#entries,
      this.#list,
      line.runs.map((run) => [run.name, run]),
      (run) => new RunEntry(run, this.context),
    );
    runs.forEach(([entry, run]) => entry.show(run, true, true));
  }
}

export class SweepEntry {
  /** @type {Map<string, SettingEntry>} */
  #entries = new Map();
  /** @type {Line[]} */
  #lines = [];
  #state = html("span");
  #about = html("small", { class: "muted" });
  #bar = html("progress", { max: 1, "aria-label": "Progress of the run that is training" });
  #finding = html("small");
  #warnings = html("small", { class: "warning" });
  #list = html("ul");

  /**
   * @param {Group} group
   * @param {Context} context
   */
  constructor({ title, sweep }, context) {
    this.context = context;
    const onchange = () =>
      context.selection.set(
        this.#lines.map((line) => line.id),
        this.box.checked,
      );
    /** @type {HTMLInputElement} */
    this.box = html("input", { type: "checkbox", onchange });
    const label = html("label", {}, this.box, html("b", {}, `${title}: sweep of ${sweep?.keys.join(" and ")}`));
    const head = html("div", { class: "head" }, label, this.#state);
    this.element = html(
      "li",
      { class: "sweep" },
      head,
      this.#about,
      this.#bar,
      this.#finding,
      this.#warnings,
      this.#list,
    );
  }

  /**
   * @param {Group} group
   * @param {Line[]} lines Those of its settings that the filter lets through.
   */
  show(group, lines) {
    const [runs, { selection, store }] = [runsOf(group), this.context];
    const shown = (this.#lines = lines).filter((line) => selection.colour(line.id) !== undefined).length;
    Object.assign(this.box, { checked: shown === lines.length, indeterminate: shown > 0 && shown < lines.length });
    showState(this.#state, stateOf(group));
    const going = runs.find(({ state }) => state === "going");
    const size = [runs[0].rules, counted(group.lines.length, "setting"), counted(runs.length, "run")]
      .filter(Boolean)
      .join(" · ");
    write(this.#about, going ? `${size} so far\n${lineOf(going).title}: ${progressText(going)}` : size);
    [this.#bar.hidden, this.#bar.value] = [!going, going?.progress ?? 0];
    const left = going && timeLeft(group, going);
    write(
      this.#finding,
      going ? (left ? `The whole sweep has about ${duration(left)} of training left.` : "") : finding(group),
    );
    const troubles = runs.flatMap((run) => {
      const trouble = [run.error, ...run.problems, ...run.warnings, store.trouble(run)].find(Boolean);
      return trouble ? [`${lineOf(run).title}: ${sentence(trouble)}`] : [];
    });
    write(
      this.#warnings,
      troubles.length > 1
        ? `${troubles[0]}\n${counted(troubles.length - 1, "more run")} with a warning, under the settings.`
        : troubles.join(),
    );
    const settings = entriesOf(
      this.#entries,
      this.#list,
      lines.map((line) => [line.id, line]),
      (line) => new SettingEntry(line, this.context),
    );
    settings.forEach(([entry, line]) => entry.show(line));
  }
}
