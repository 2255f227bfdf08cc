// A sweep's result: the table of the tournament between its runs.

import { counted, html } from "../dom.js";
import { sentence } from "../notice.js";
import { tint } from "./colours.js";
import { elo } from "./format.js";
import { placeInSweep } from "./groups.js";
import { finding, isOutdated } from "./state.js";

/** @import { Difference } from "../types.js" */
/** @import { Group } from "./groups.js" */
/** @import { Selection } from "./selection.js" */

const MOST_DIFFERENCES = 15;

const signed = (/** @type {number} */ value) => (Math.round(value) > 0 ? "+" : "") + elo(value);

/**
 * @param {string[]} heads
 * @param {HTMLElement[]} rows
 */
function table(heads, rows) {
  const columns = heads.map((name) => html("th", { scope: "col" }, name));
  return html("table", {}, html("thead", {}, html("tr", {}, ...columns)), html("tbody", {}, ...rows));
}

/**
 * @param {string} head
 * @param {Difference[]} differences
 */
function leads(head, differences) {
  const rows = differences.map(({ first, second, elo: lead, elo_low: low, elo_high: high }) => {
    const cells = [second, signed(lead), `${signed(low)} to ${signed(high)}`].map((text) => html("td", {}, text));
    return html("tr", {}, html("td", {}, first), ...cells);
  });
  return Object.assign(table([head, "Leads", "By Elo", "95% interval"], rows), { className: "leads" });
}

/**
 * @param {Group} group
 * @param {Selection} selection
 */
export function resultCard(group, selection) {
  const result = group.sweep?.result;
  const head = [html("h2", {}, `Sweep in ${group.title}`), html("p", {}, finding(group))];
  if (!result || isOutdated(group)) return null;
  const rows = result.table.map(({ player, elo: mean, elo_low: low, elo_high: high, seeds }) => {
    const dirs = result.settings.find(({ setting }) => setting === player)?.runs.map(({ dir }) => dir);
    const line = group.lines.find(({ runs }) => runs.some((run) => dirs?.includes(placeInSweep(run))));
    const name = tint(html("th", { scope: "row" }, player), line && selection.colour(line.id));
    const cells = [signed(mean), `${signed(low)} to ${signed(high)}`, seeds.map(signed).join(", ")];
    return html("tr", {}, name, ...cells.map((text) => html("td", {}, text)));
  });
  const effects = new Set(result.effects.map(({ key }) => key)).size > 1 ? result.effects : [];
  const method = `From ${counted(result.games, "game")} between each two final networks, at ${result.think}. Only the differences count.`;
  return html(
    "section",
    { class: "card stack result" },
    ...head,
    table(["Setting", "Elo", "95% interval", "Each seed"], rows),
    html("p", { class: "muted" }, method),
    leads("Setting", result.differences.slice(0, MOST_DIFFERENCES)),
    result.differences.length > MOST_DIFFERENCES && html("p", { class: "muted" }, "The others are in sweep.html."),
    effects.length > 0 &&
      leads(
        "Main effect of",
        effects.map((effect) => ({ ...effect, first: `${effect.key}=${effect.first}` })),
      ),
    html("p", { class: "muted" }, result.method),
    ...result.notes.map((note) => html("p", { class: "warning" }, sentence(note))),
  );
}
