// What a chart draws of a line: a run's own curve, or the mean of a setting's seeds.

/** @import { Curve, Point, Run } from "../types.js" */
/** @import { ShownLine } from "./selection.js" */

/**
 * @typedef {object} Series
 * @property {string} title
 * @property {number} colour
 * @property {Point[]} points
 * @property {Point} last Its newest point, whatever the zoom.
 * @property {Point[][]} seeds The curves whose mean it is, if it is one.
 * @property {boolean} [isHeldOut]
 */

/** The places of a point's numbers. */
export const [X, FROM, TO, Y, LOW, HIGH] = [0, 1, 2, 3, 4, 5];

/**
 * @param {ShownLine} line
 * @param {(run: Run) => Curve | undefined} curveOf
 * @param {Curve & { seeds: number } | undefined} mean That of the runs' curves, as the server has worked it out.
 * @returns {Series[]} One, or none if no run has the curve.
 */
export function seriesOf({ title, colour, runs }, curveOf, mean) {
  const all = runs.flatMap((run) => {
    const { points = [], last } = curveOf(run) ?? {};
    return last && points.length > 0 ? [{ points, last }] : [];
  });
  if (all.length === 0) return [];
  if (runs.length === 1) return [{ title, colour, ...all[0], seeds: [] }];
  const { points, last, seeds } = mean ?? { ...all[0], seeds: 1 };
  const count = seeds === 1 ? "1 seed" : `mean of ${seeds} seeds`;
  return last ? [{ title: `${title}, ${count}`, colour, points, last, seeds: all.map(({ points }) => points) }] : [];
}

/**
 * The place of the first point that is not left of `x`, or of the last.
 * @param {Point[]} points
 * @param {number} x
 */
function firstFrom(points, x) {
  let [low, high] = [0, points.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (points[middle][X] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Point[]} points
 * @param {number} x
 */
export function nearest(points, x) {
  const place = firstFrom(points, x);
  const [before, after] = [points[Math.max(place - 1, 0)], points[place]];
  return x - before[X] < after[X] - x ? before : after;
}

/**
 * Each value as the mean of as many neighbours to its left as to its right, so that the curve does not lag.
 * @param {Point[]} points
 * @param {number} amount From 0 to 1, at which a fifth of the curve is averaged.
 */
export function smoothed(points, amount) {
  const [sums, reach] = [[0], Math.ceil((amount * points.length) / 10)];
  points.forEach((point, place) => sums.push(sums[place] + point[Y]));
  return points.map((point, place) => {
    const side = Math.min(reach, place, points.length - 1 - place);
    return point.with(Y, (sums[place + side + 1] - sums[place - side]) / (2 * side + 1));
  });
}
