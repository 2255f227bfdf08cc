// A sweep's result: the table of the tournament between its runs.

import { counted, html } from "../dom.js";
import { tint } from "./colours.js";
import { elo } from "./format.js";
import { isHeld, placeInSweep, runsOf } from "./groups.js";

/** @import { Group } from "./groups.js" */
/** @import { Selection } from "./selection.js" */

/** @param {Group} group */
function hasEnded(group) {
  return runsOf(group).every(({ state }) => state === "finished" || state === "failed");
}

/**
 * Whether a sweep has a result that covers all its training.
 * @param {Group} group
 */
export function isCovered(group) {
  const rated = group.sweep?.result?.settings.flatMap((setting) => setting.runs.map(({ dir }) => dir)) ?? [];
  return hasEnded(group) && runsOf(group).every((run) => rated.includes(placeInSweep(run)));
}

/**
 * What a sweep has found, in one sentence.
 * @param {Group} group
 */
export function finding(group) {
  const result = group.sweep?.result;
  if (hasEnded(group) && isHeld(group)) return "Its networks are playing their tournament.";
  if (!result)
    return group.sweep?.problem ?? "No result yet. The sweep's command plays a tournament after the last run.";
  const [best, second] = result.table;
  const lead =
    second && best.elo_low <= second.elo_high
      ? `${best.player} leads, but its interval overlaps that of ${second.player}.`
      : `${best?.player} is the strongest.`;
  return isCovered(group) ? lead : `${lead} That result does not cover all the training in this folder.`;
}

/**
 * @param {Group} group
 * @param {Selection} selection
 */
export function resultCard(group, selection) {
  const result = group.sweep?.result;
  const head = [html("h2", {}, `Sweep in ${group.title}`), html("p", {}, finding(group))];
  if (!result) return null;
  const signed = (/** @type {number} */ value) => (Math.round(value) > 0 ? "+" : "") + elo(value);
  const rows = result.table.map(({ player, elo: mean, elo_low: low, elo_high: high, seeds }) => {
    const dirs = result.settings.find(({ setting }) => setting === player)?.runs.map(({ dir }) => dir);
    const line = group.lines.find(({ runs }) => runs.some((run) => dirs?.includes(placeInSweep(run))));
    const name = tint(html("th", { scope: "row" }, player), line && selection.colour(line.id));
    const cells = [signed(mean), `${signed(low)} to ${signed(high)}`, seeds.map(signed).join(", ")];
    return html("tr", {}, name, ...cells.map((text) => html("td", {}, text)));
  });
  const columns = ["Setting", "Elo", "95% interval", "Each seed"].map((name) => html("th", { scope: "col" }, name));
  const method = `From ${counted(result.games, "game")} between each two final networks, at ${result.think}. Only the differences count.`;
  return html(
    "section",
    { class: "card stack result" },
    ...head,
    html("table", {}, html("thead", {}, html("tr", {}, ...columns)), html("tbody", {}, ...rows)),
    html("p", { class: "muted" }, method),
    ...result.notes.map((note) => html("p", { class: "warning" }, note)),
  );
}
