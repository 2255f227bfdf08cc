// A chart's values in words: the latest of each series, and those at the cursor.

import { html } from "../dom.js";
import { tint } from "./colours.js";
import { elo, short } from "./format.js";
import { FROM, HIGH, LOW, TO, X, Y, nearest } from "./series.js";

/** @import { Point } from "../types.js" */
/** @import { Series } from "./series.js" */

/** The values that are written out, of each kind. */
const MOST = 8;

/** @type {Record<string, { column: string, one: string, several: string }>} */
export const AXES = {
  iteration: { column: "iteration", one: "iteration", several: "iterations" },
  time: { column: "minutes", one: "minute", several: "minutes" },
  simulations: { column: "simulations", one: "simulation", several: "simulations" },
};

/** @param {Point} point */
function value(point) {
  return point.length > LOW ? `${elo(point[Y])} ± ${elo((point[HIGH] - point[LOW]) / 2)}` : short(point[Y]);
}

/** @param {Series[]} series */
export function latestValues(series) {
  const own = series.filter((each) => !each.isHeldOut);
  const figure = (/** @type {Series} */ { title, colour, last }) => {
    const heldOut = series.find((each) => each.isHeldOut && each.colour === colour);
    return tint(html("span", { title }, value(last), heldOut && ` (held out ${value(heldOut.last)})`), colour);
  };
  if (own.length <= MOST) return own.map(figure);
  const values = own.map(({ last }) => last[Y]).sort((a, b) => a - b);
  return [html("span", {}, `${own.length} curves end from ${short(values[0])} to ${short(values[values.length - 1])}`)];
}

/**
 * Each series' nearest point. Of many, those are told that lie nearest to `y`, or else the highest.
 * @param {Series[]} series
 * @param {string} by
 * @param {number} x
 * @param {number | undefined} y
 */
export function valuesAt(series, by, x, y) {
  const found = series
    .filter(({ points }) => points.length > 0)
    .map((each) => ({ ...each, point: nearest(each.points, x) }));
  const distance = (/** @type {{ point: Point }} */ { point }) =>
    y === undefined ? -point[Y] : Math.abs(point[Y] - y);
  const told = found.length <= MOST ? found : found.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST);
  const place = (/** @type {number} */ number) =>
    by === "simulations"
      ? short(number)
      : number.toLocaleString("en", { maximumFractionDigits: by === "time" ? 2 : 0 });
  const rows = told.map(({ title, colour, isHeldOut, point }) => {
    const { one, several } = AXES[by];
    const where =
      point[FROM] < point[TO]
        ? `mean over ${several} ${place(point[FROM])} to ${place(point[TO])}`
        : `${one} ${place(point[X])}`;
    return html(
      "div",
      {},
      tint(html("b", {}, value(point)), colour),
      ` ${title}${isHeldOut ? ", held out" : ""}, ${where}`,
    );
  });
  return [...rows, found.length > MOST && html("div", { class: "muted" }, `and ${found.length - MOST} more`)];
}
