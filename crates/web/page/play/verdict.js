// What each person is told after a game: their level, and their costliest mistake.

import { analysisAddress } from "../addresses.js";
import { ask } from "../api.js";
import { moveName } from "../choice.js";
import { counted, fill, html, signed } from "../dom.js";
import { Notice } from "../notice.js";
import { SEATS } from "../types.js";

/** @import { Levels, View } from "../types.js" */

/**
 * @param {View} view
 * @param {number[]} people Their seats.
 * @param {number[]} helped The numbers of the moves for which a hint was given.
 * @param {AbortSignal} signal
 */
export function verdict(view, people, helped, signal) {
  const { setup, movers } = view;
  const [told, notice] = [html("div", { class: "stack", role: "status" }), new Notice()];

  /**
   * @param {number} seat
   * @param {Levels} verdicts
   */
  const tell = (seat, { levels, costliest }) => {
    const [level, worst] = [levels[seat], costliest[seat]];
    const who = people.length > 1 ? SEATS[seat] : "You";
    const hints = helped.filter((number) => movers[number - 1] === seat).length;
    if (!level)
      return html(
        "p",
        {},
        `${who} ${hints > 0 ? "made no choice without a hint" : "had no choice to make"}, so there is no level to tell.`,
      );
    const uncounted = hints > 0 ? `, not counting ${counted(hints, "move")} after a hint` : "";
    const played = [`${who} played like `, html("b", {}, level), `${uncounted}. `];
    if (!worst) return html("p", {}, ...played, "No mistake is worth telling of.");
    const href = analysisAddress(setup, worst.number - 1);
    const move = html("a", { href }, `${moveName(view, setup.moves[worst.number - 1])} at move ${worst.number}`);
    const cost = `. On a scale from −1 (lost) to +1 (won) it was worth ${signed(worst.value)}, and ${moveName(view, worst.best)} ${signed(worst.best_value)}.`;
    return html("p", {}, ...played, "The costliest move was ", move, cost);
  };

  notice.attempt(async () => {
    fill(told, html("p", { class: "muted" }, "Going over the game…"));
    /** @type {number[]} */
    const judged = [];
    const request = { game: setup, helped };
    const last = await ask("review", request, signal, (line) => "number" in line && judged.push(line.number)).finally(
      () => fill(told),
    );
    if (!("levels" in last)) throw new Error("The server's answer was cut short.");
    const part = `There was time to go over moves ${judged[0]} to ${judged.at(-1)} only, of ${movers.length}.`;
    fill(
      told,
      ...people.map((seat) => tell(seat, last)),
      judged.length < movers.length && html("p", { class: "muted" }, part),
    );
  });
  return html("div", { class: "verdict" }, told, notice.element);
}
