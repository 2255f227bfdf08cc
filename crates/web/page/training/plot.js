// Draws some series with uPlot.

import uPlot from "../vendor/uPlot.esm.js";
import { cardColours, curveColour } from "./colours.js";
import { tickLabels } from "./format.js";
import { HIGH, LOW, X, Y, smoothed } from "./series.js";

/** @import { Point } from "../types.js" */
/** @import { Series } from "./series.js" */
/** @typedef {{ by: string, range?: number[], smoothing: number, logX: boolean, logY: boolean }} Look */

/** With more series than this, bands and faint lines would hide the curves. */
const MOST_DETAILED = 12;

/** The width of a letter of an axis, with a little to spare. */
const LETTER_PIXELS = 7;

/** @param {Series[]} series */
export function hasBands(series) {
  return series.filter((each) => !each.isHeldOut).length <= MOST_DETAILED;
}

/** @param {string[] | null} labels */
function widthOf(labels) {
  return LETTER_PIXELS * Math.max(0, ...(labels ?? []).map((label) => label.length));
}

/**
 * @param {HTMLElement} frame
 * @param {Series[]} series
 * @param {Look} look
 * @param {{ width: number, height: number }} size
 */
export function drawPlot(frame, series, { range, smoothing, logX, logY }, size) {
  const isDetailed = hasBands(series);
  // An Elo has no natural zero, and its band says how far to trust it.
  const isRating = series.some(({ points }) => points[0]?.length > LOW);
  const isLogY = logY && !isRating && series.some(({ points }) => points.some((point) => point[Y] > 0));
  const drawable = (/** @type {Point[]} */ points) =>
    points.filter((point) => !(logX && point[X] <= 0) && !(isLogY && point[Y] <= 0));
  const lines = series.flatMap(({ points, seeds, colour, isHeldOut }) => {
    const [style, isSmoothed] = [
      { stroke: curveColour(colour), dash: isHeldOut ? [4 * uPlot.pxRatio, 3 * uPlot.pxRatio] : [] },
      smoothing > 0 && !isRating,
    ];
    const faint = isDetailed && !isHeldOut ? (seeds.length > 0 ? seeds : isSmoothed ? [points] : []) : [];
    return [
      ...faint.map((each) => ({ ...style, points: drawable(each), width: 1, alpha: 0.25 })),
      {
        ...style,
        points: drawable(isSmoothed ? smoothed(points, smoothing) : points),
        width: isDetailed ? 1.75 : 1,
        alpha: 1,
      },
    ];
  });
  const shown = lines.filter(({ points }) => points.length > 0).sort((a, b) => a.alpha - b.alpha);
  const all = shown.flatMap(({ points }) => points);
  const [first, last] = extent(all.map((point) => point[X]));
  const [from, to] = range ?? [logX ? first : 0, last];
  const xs = [logX && from <= 0 ? first : from, to > from ? to : 2 * from || 1];
  const inSight = all.filter(([x]) => x >= xs[0] && x <= xs[1]);
  const [low, high] = extent(
    (inSight.length > 1 ? inSight : all).flatMap((point) => point.slice(Y, isDetailed ? HIGH + 1 : LOW)),
  );
  const ys = isLogY
    ? [low / 1.05, high * 1.05]
    : low === 0 && high === 0
      ? [0, 1]
      : uPlot.rangeNum(low, high, 0.05, true);

  const colours = cardColours();
  /** @type {(isLog: boolean, ends: (number | null)[]) => uPlot.Axis} */
  const axis = (isLog, ends) => ({
    stroke: colours.muted,
    font: "11px system-ui, sans-serif",
    ticks: { show: false },
    values: (_, ticks) => tickLabels(ticks),
    ...(isLog && { splits: () => logTicks(Number(ends[0]), Number(ends[1])), filter: (_, ticks) => ticks }),
  });
  /** @type {(isLog: boolean, ends: (number | null)[]) => uPlot.Scale} */
  const scale = (isLog, [start, end]) => ({ time: false, distr: isLog ? 3 : 1, range: () => [start, end] });
  const widest = widthOf(tickLabels([xs[1] - (xs[1] - xs[0]) / 10, xs[1]]));
  /** @type {string[]} */
  let labels = [];
  const facets = [{ scale: "x" }, { scale: "y" }];
  const main = shown.filter(({ alpha }) => alpha === 1);
  /** @type {uPlot.Options} */
  const options = {
    ...size,
    // In this mode each line has places of its own.
    mode: 2,
    padding: [8, Math.max(14, Math.ceil(widest / 2)), 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: scale(logX, xs), y: scale(isLogY, ys) },
    axes: [
      {
        ...axis(logX, xs),
        values: (_, ticks) => (labels = tickLabels(ticks)),
        size: 22,
        gap: 8,
        // Round steps can double this, and a single label would not show the scale.
        space: (_plot, _axis, _min, _max, width) => Math.max(48, Math.min(widest + 16, width / 4.1)),
        grid: { show: false },
      },
      {
        ...axis(isLogY, ys),
        size: (_, labels) => Math.max(46, widthOf(labels) + 16),
        space: 24,
        grid: { stroke: colours.line, width: 1 },
      },
    ],
    series: [
      {},
      ...shown.map(({ stroke, dash, width, alpha }) => ({
        stroke,
        dash,
        width,
        alpha,
        facets,
        paths: uPlot.paths.linear?.(),
      })),
    ],
    hooks: {
      drawAxes: [(plot) => (plot.root.dataset.ticks = labels.join(" "))],
      draw: [(plot) => main.forEach(({ points, stroke }) => decorate(plot, points, stroke, isRating && isDetailed))],
    },
  };
  const data = shown.map(({ points }) => [points.map((point) => point[X]), points.map((point) => point[Y])]);
  const plot = new uPlot(options, /** @type {any} */ ([null, ...data]), frame);
  // The browser tests cannot read a canvas, and find its points and labels here.
  plot.root.dataset.points = main.map(({ points }) => points.length).join(" ");
  return plot;
}

/** @param {number[]} numbers */
function extent(numbers) {
  if (numbers.length === 0) return [1, 1];
  return [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))];
}

/**
 * A few round numbers on a log axis. uPlot's own would leave one that spans less than a factor of ten nearly bare.
 * @param {number} low
 * @param {number} high
 */
function logTicks(low, high) {
  const decades = Math.log10(high / low);
  if (decades < 1)
    return [0.1, 0.37, 0.63, 0.9].map((share) =>
      Number((low * (high / low) ** share).toPrecision(decades < 0.3 ? 3 : 2)),
    );
  const [stride, first] = [Math.ceil(decades / 5), Math.floor(Math.log10(low))];
  const powers = Array.from({ length: Math.ceil(decades / stride) + 2 }, (_, step) => 10 ** (first + step * stride));
  return powers
    .flatMap((power) => (decades < 2.5 ? [power, 3 * power] : [power]))
    .filter((tick) => tick >= low && tick <= high);
}

/**
 * Draws a dot at a line's end, and its band.
 * @param {uPlot} plot
 * @param {Point[]} points
 * @param {string} colour
 * @param {boolean} hasBand
 */
function decorate(plot, points, colour, hasBand) {
  const { ctx, bbox } = plot;
  /** @type {(point: Point, part: number) => [number, number]} */
  const place = (point, part) => [plot.valToPos(point[X], "x", true), plot.valToPos(point[part], "y", true)];
  const radius = 2.5 * uPlot.pxRatio;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width + radius, bbox.height + radius);
  ctx.clip();
  ctx.fillStyle = colour;
  ctx.beginPath();
  ctx.arc(...place(points[points.length - 1], Y), radius, 0, 2 * Math.PI);
  ctx.fill();
  if (hasBand) {
    ctx.globalAlpha = 0.16;
    ctx.beginPath();
    points.forEach((point) => ctx.lineTo(...place(point, HIGH)));
    points.toReversed().forEach((point) => ctx.lineTo(...place(point, LOW)));
    // The band of a single rating would have no width.
    const [[x, top], [, bottom]] = [place(points[0], HIGH), place(points[0], LOW)];
    if (points.length === 1) ctx.rect(x - 2 * radius, top, 4 * radius, bottom - top);
    ctx.fill();
  }
  ctx.restore();
}
