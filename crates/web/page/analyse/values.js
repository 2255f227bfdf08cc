// The value of each move of a position, in a table and on the board.

import { moveName } from "../choice.js";
import { fill, html, signed } from "../dom.js";
import { SEATS } from "../types.js";

/** @import { Board } from "../board.js" */
/** @import { Analysis, Branch, View } from "../types.js" */

/** The moves of a line that are shown. */
const LINE = 12;

/** @param {Branch} branch */
function worth({ value, proven, margin }) {
  if (!proven) return signed(value);
  if (value === 0) return "Draw";
  return `${value > 0 ? "Win" : "Loss"}${margin ? ` ${Math.abs(margin)}` : ""}`;
}

export class Values {
  #table = html("div", { class: "lines" });
  #effort = html("p", { class: "muted effort" });
  element = html("div", {}, this.#table, this.#effort);

  /** @param {HTMLElement | null} instead What stands in place of the table. */
  clear(instead) {
    fill(this.#table, instead);
    fill(this.#effort);
  }

  /**
   * @param {Board} board
   * @param {View} view
   * @param {Analysis} analysis
   */
  show(board, view, { moves, nodes, done }) {
    const rows = moves.map((branch, rank) => {
      const isBest = rank === 0 || (branch.margin !== null && branch.margin === moves[0].margin);
      const kind = `${isBest ? "best" : ""} ${branch.proven ? "proven" : ""}`;
      board.pin(branch.hole, worth(branch), kind);
      const [move, ...line] = [...branch.line.slice(0, LINE)].map((letter) => moveName(view, letter));
      return html(
        "tr",
        {},
        html("th", { scope: "row" }, move),
        html("td", {}, html("span", { class: `badge ${kind}` }, worth(branch))),
        html("td", { class: "muted" }, branch.proven && "proven"),
        html("td", { class: "line" }, branch.ends ? "ends the game" : line.join(" ")),
      );
    });
    const caption = html("caption", { class: "unseen" }, "Each move, its value, and the play expected after it");
    fill(this.#table, html("table", {}, caption, html("tbody", {}, ...rows)));
    const mover = SEATS[view.mover];
    const effort = `${done ? "" : "Thinking: "}${nodes.toLocaleString("en")} simulations.`;
    this.#effort.textContent = moves.every((branch) => branch.margin !== null)
      ? `Solved: ${mover}'s result under perfect play, and its margin in seeds.`
      : `${effort} Values are ${mover}'s, from −1 (lost) to +1 (won).`;
  }
}
