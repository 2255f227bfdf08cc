// The list of runs and sweeps, with its filter.

import { button, counted, html, write } from "../dom.js";
import { RunEntry } from "./entry.js";
import { runsOf } from "./groups.js";
import { matching } from "./state.js";
import { SweepEntry, entriesOf } from "./sweep.js";

/** @import { Context } from "./entry.js" */
/** @import { Group } from "./groups.js" */

/** If more runs than this are shown, their checkpoints are not all checked at once. */
const FEW = 12;

export class RunList {
  /** @type {Map<string, RunEntry | SweepEntry>} */
  #entries = new Map();
  /** @type {Group[]} */
  #groups = [];
  #filter = html("input", {
    type: "search",
    placeholder: "Filter by name, game or state",
    "aria-label": "Filter",
    oninput: () => this.show(this.#groups),
  });
  #count = html("span", { class: "muted", role: "status" });
  #list = html("ul", { class: "runs" });

  /** @param {Context} context */
  constructor(context) {
    this.context = context;
    const all = () =>
      context.selection.set(
        this.#passing().flatMap(({ lines }) => lines.map((line) => line.id)),
        true,
      );
    const tools = html(
      "div",
      { class: "actions" },
      this.#count,
      button("Select all", all),
      button("None", () => context.selection.clear()),
    );
    this.element = html("section", { class: "card list", "aria-label": "Runs" }, this.#filter, tools, this.#list);
  }

  /** The groups that the filter lets through, each with those of its lines. */
  #passing() {
    const found = this.#groups.map((group) => ({
      group,
      lines: matching(group, this.#filter.value.trim()),
    }));
    return found.filter(({ lines }) => lines.length > 0);
  }

  /** @param {Group[]} groups */
  show(groups) {
    this.#groups = groups;
    const [passing, { selection }] = [this.#passing(), this.context];
    const [total, passed] = [
      groups.flatMap(runsOf).length,
      passing.flatMap(({ lines }) => lines.flatMap((line) => line.runs)).length,
    ];
    write(this.#count, `${passed < total ? `${passed} of ` : ""}${counted(total, "run")}`);
    const isAmongFew = groups.filter(({ id }) => selection.colour(id) !== undefined).length <= FEW;
    const make = (/** @type {{ group: Group }} */ { group }) =>
      group.sweep ? new SweepEntry(group, this.context) : new RunEntry(runsOf(group)[0], this.context);
    for (const [entry, { group, lines }] of entriesOf(
      this.#entries,
      this.#list,
      passing.map((each) => [each.group.id, each]),
      make,
    )) {
      if (entry instanceof SweepEntry) entry.show(group, lines);
      else entry.show(runsOf(group)[0], selection.colour(group.id) !== undefined, isAmongFew);
    }
  }
}
