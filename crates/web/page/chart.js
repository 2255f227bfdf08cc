// A line chart of several runs, whose values show under the pointer or the arrow keys.

import { fill, html, svg } from "./dom.js";

/** @typedef {{ name: string, colour: number, points: number[][] }} Series Points are x and y, by rising x. */

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [170, 46, 14, 8, 22];
const KEY_STEPS = 40;
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** @param {number} value */
function short(value) {
  if (Math.abs(value) >= 1000 && Math.abs(value) < 10_000) return value.toFixed(0);
  return value !== 0 && Math.abs(value) < 0.001 ? value.toExponential(1) : SHORT.format(value);
}

/**
 * An axis over some values: round ticks, and where a value lies between two pixels.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function axis(values, from, to) {
  let [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  if (low === high) [low, high] = [low - (Math.abs(low) || 1) / 2, high + (Math.abs(high) || 1) / 2];
  const rough = (high - low) / 5;
  const step =
    [1, 2, 5, 10].map((size) => size * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough) ?? rough;
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  return {
    ticks,
    low,
    high,
    place: (/** @type {number} */ value) => from + ((value - low) / (high - low)) * (to - from),
  };
}

export class Chart {
  /** @type {Series[]} */
  #series = [];
  #unit = "";
  /** @type {number | undefined} Where the cursor is, from 0 at the left to 1. */
  #cursor;
  #plot = svg("svg", { height: HEIGHT, "aria-hidden": "true" });
  #marks = svg("g");
  #values = html("div", { class: "values", role: "status" });
  #latest = html("span", { class: "latest" });
  #showCursor = () => {};

  /**
   * @param {string} title
   * @param {string} about
   */
  constructor(title, about) {
    const point = (/** @type {number | undefined} */ share) => {
      this.#cursor = share === undefined ? share : Math.max(0, Math.min(1, share));
      this.#showCursor();
    };
    const onpointermove = (/** @type {PointerEvent} */ event) => {
      const { x, width } = this.#plot.getBoundingClientRect();
      point((event.clientX - x - LEFT) / (width - LEFT - RIGHT));
    };
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
      const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (way) point((this.#cursor ?? 1) + way / KEY_STEPS);
    };
    const [onfocus, onblur] = [() => point(this.#cursor ?? 1), () => point(undefined)];
    const listeners = { onpointermove, onpointerleave: onblur, onkeydown, onfocus, onblur };
    const caption = html("figcaption", {}, html("b", {}, title), this.#latest, html("small", {}, about));
    const attributes = {
      class: "card chart",
      tabindex: 0,
      hidden: true,
      "aria-label": `${title}: ${about}`,
      ...listeners,
    };
    this.element = html("figure", attributes, caption, this.#plot, this.#values);
    new ResizeObserver(() => this.#draw()).observe(this.#plot);
  }

  /**
   * @param {Series[]} series
   * @param {string} unit What x counts.
   */
  show(series, unit) {
    [this.#series, this.#unit] = [series.filter(({ points }) => points.length > 0), unit];
    this.element.hidden = this.#series.length === 0;
    const last = (/** @type {Series} */ { colour, points, name }) =>
      html("span", { class: `run-${colour}`, title: name }, short(points[points.length - 1][1]));
    fill(this.#latest, ...this.#series.slice(0, 3).map(last));
    this.#draw();
  }

  #draw() {
    const [width, all] = [this.#plot.clientWidth, this.#series.flatMap(({ points }) => points)];
    if (!width || all.length === 0) return;
    const across = axis([0, ...all.map(([x]) => x)], LEFT, width - RIGHT);
    const up = axis(
      all.map(([, y]) => y),
      HEIGHT - BOTTOM,
      TOP,
    );
    const place = (/** @type {number[]} */ [x, y]) => [across.place(x).toFixed(1), up.place(y).toFixed(1)];
    const dot = (/** @type {number[]} */ point, /** @type {number} */ colour) =>
      svg("circle", { cx: place(point)[0], cy: place(point)[1], r: 3, class: `run-${colour}` });
    fill(
      this.#plot,
      ...up.ticks.flatMap((y) => [
        svg("path", { d: `M${LEFT},${up.place(y)} H${width - RIGHT}`, class: "grid" }),
        svg("text", { x: LEFT - 6, y: up.place(y) + 4, "text-anchor": "end" }, short(y)),
      ]),
      ...across.ticks.map((x) => svg("text", { x: across.place(x), y: HEIGHT - 5, "text-anchor": "middle" }, short(x))),
      ...this.#series.flatMap(({ colour, points }) => [
        svg("polyline", { points: points.map(place).join(" "), class: `run-${colour}` }),
        dot(points[points.length - 1], colour),
      ]),
      this.#marks,
    );
    this.#showCursor = () => {
      if (this.#cursor === undefined) return void [fill(this.#marks), fill(this.#values)];
      const x = across.low + this.#cursor * (across.high - across.low);
      const nearest = this.#series.map(({ points }) =>
        points.reduce((a, b) => (Math.abs(b[0] - x) < Math.abs(a[0] - x) ? b : a)),
      );
      const line = svg("path", { d: `M${across.place(x)},${TOP} V${HEIGHT - BOTTOM}`, class: "cursor" });
      fill(this.#marks, line, ...nearest.map((point, at) => dot(point, this.#series[at].colour)));
      const row = (/** @type {Series} */ { name, colour }, /** @type {number} */ at) => {
        const where = `${name}, ${this.#unit} ${nearest[at][0].toLocaleString("en", { maximumFractionDigits: 2 })}`;
        return html("div", {}, html("b", { class: `run-${colour}` }, short(nearest[at][1])), " ", where);
      };
      fill(this.#values, ...this.#series.map(row));
    };
    this.#showCursor();
  }
}
