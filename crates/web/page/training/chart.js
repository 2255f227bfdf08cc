// The card of one chart. Its values show under the pointer or the arrow keys, and dragging across it zooms.

import { button, fill, html, write } from "../dom.js";
import { onThemeChange } from "./colours.js";
import { savePicture, saveTable } from "./export.js";
import { drawPlot } from "./plot.js";
import { AXES, latestValues, valuesAt } from "./readout.js";

/** @import uPlot from "../vendor/uPlot.esm.js" */
/** @import { Look } from "./plot.js" */
/** @import { Series } from "./series.js" */

/** So many presses of an arrow key cross the chart. */
const KEY_STEPS = 40;
/** A shorter drag is a tap. */
const LEAST_DRAG_PIXELS = 12;
const PICTURE = { width: 760, height: 340 };

export class Chart {
  /** @type {{ series: Series[], look: Look } | undefined} */
  #shown;
  /** @type {uPlot | undefined} */
  #plot;
  /** @type {{ across: number, down?: number } | undefined} Where the cursor is, as shares of the plot. */
  #cursor;
  /** @type {number | undefined} Where a drag began. */
  #dragged;
  #isInSight = false;
  #isStale = false;
  #frame = html("div", { class: "plot", "aria-hidden": "true" });
  #marker = html("div", { class: "marker", hidden: true });
  #values = html("div", { class: "values", role: "status" });
  #latest = html("div", { class: "latest" });
  #about = html("small");

  /**
   * @param {string} title
   * @param {(range: number[] | undefined) => unknown} zoom
   * @param {AbortSignal} lifetime
   */
  constructor(title, zoom, lifetime) {
    this.title = title;
    this.zoom = zoom;
    const pointer = {
      onpointerdown: (/** @type {PointerEvent} */ event) => this.#press(event),
      onpointermove: (/** @type {PointerEvent} */ event) => this.#follow(event),
      onpointerup: () => this.#release(),
      onpointercancel: () => this.#moveCursor((this.#dragged = undefined)),
      onpointerleave: (/** @type {PointerEvent} */ { pointerType }) =>
        pointerType === "mouse" && this.#moveCursor(undefined),
      ondblclick: () => zoom(undefined),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#key(event),
      onfocus: () => this.#moveCursor(this.#cursor ?? { across: 1 }),
      onblur: () => this.#moveCursor(undefined),
    };
    const help = `${title}. The arrow keys read its values, and + and − zoom.`;
    this.area = html("div", { class: "area", tabindex: 0, role: "group", "aria-label": help, ...pointer }, this.#frame);
    const saves = [
      button("CSV", () => this.#shown && saveTable(title, this.#shown.series, AXES[this.#shown.look.by].column), {
        "aria-label": `Download the data of ${title}`,
      }),
      button("PNG", () => this.#savePicture(), { "aria-label": `Download a picture of ${title}` }),
    ];
    const caption = html(
      "figcaption",
      {},
      html("b", {}, title),
      html("span", { class: "saves" }, ...saves),
      this.#about,
      this.#latest,
    );
    this.element = html(
      "figure",
      { class: "card chart", hidden: true, "aria-label": title },
      caption,
      this.area,
      this.#values,
    );

    const resizes = new ResizeObserver(() => this.#draw());
    resizes.observe(this.#frame);
    // With many runs, drawing takes long enough to be left until a chart is scrolled to.
    const onSight = (/** @type {IntersectionObserverEntry[]} */ changes) => {
      this.#isInSight = changes[changes.length - 1].isIntersecting;
      if (this.#isStale) this.#draw();
    };
    const sights = new IntersectionObserver(onSight, { rootMargin: "300px" });
    sights.observe(this.element);
    onThemeChange(() => this.#draw(), lifetime);
    lifetime.addEventListener("abort", () => {
      [resizes, sights].forEach((observer) => observer.disconnect());
      this.#plot?.destroy();
    });
  }

  /**
   * @param {Series[]} series
   * @param {Look} look
   * @param {string} about
   */
  show(series, look, about) {
    this.#shown = { series, look };
    this.element.hidden = series.length === 0;
    write(this.#about, about);
    fill(this.#latest, ...latestValues(series));
    this.#draw();
  }

  #draw() {
    const size = { width: this.#frame.clientWidth, height: this.#frame.clientHeight };
    this.#isStale = !this.#isInSight || !size.width;
    if (this.#isStale || !this.#shown?.series.length) return;
    this.#plot?.destroy();
    this.#plot = drawPlot(this.#frame, this.#shown.series, this.#shown.look, size);
    this.#plot.over.append(this.#marker);
    // A plot has its scales only after the present task.
    queueMicrotask(() => this.#moveCursor(this.#cursor));
  }

  async #savePicture() {
    if (!this.#shown) return;
    const { series, look } = this.#shown;
    const plot = drawPlot(html("div"), series, look, PICTURE);
    await new Promise((resolve) => setTimeout(resolve));
    const about = `${this.#about.textContent}. By ${AXES[look.by].several}${look.smoothing ? ", smoothed" : ""}.`;
    await savePicture(this.title, about, series, plot.ctx.canvas).finally(() => plot.destroy());
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#follow(event);
    if (event.button !== 0) return;
    this.#dragged = this.#cursor?.across;
    this.area.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #follow({ clientX, clientY }) {
    const area = this.#plot?.over.getBoundingClientRect();
    if (area) this.#moveCursor({ across: (clientX - area.x) / area.width, down: (clientY - area.y) / area.height });
  }

  #release() {
    const [from, to] = [this.#dragged, this.#cursor?.across];
    this.#dragged = undefined;
    this.#moveCursor(this.#cursor);
    this.#values.scrollIntoView({ block: "nearest" });
    if (from === undefined || to === undefined) return;
    if (Math.abs(to - from) * this.#frame.clientWidth >= LEAST_DRAG_PIXELS)
      this.#zoomTo(Math.min(from, to), Math.max(from, to));
  }

  /** @param {KeyboardEvent} event */
  #key({ key, ctrlKey, metaKey }) {
    const [across, way] = [this.#cursor?.across ?? 1, { ArrowLeft: -1, ArrowRight: 1 }[key]];
    if (ctrlKey || metaKey) return;
    if (way) {
      this.#moveCursor({ across: across + way / KEY_STEPS });
      this.#values.scrollIntoView({ block: "nearest" });
    } else if (key === "+" || key === "=") this.#zoomTo(across / 2, (across + 1) / 2);
    else if (key === "-") this.zoom(undefined);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  #zoomTo(from, to) {
    const plot = this.#plot;
    if (plot) this.zoom([from, to].map((across) => plot.posToVal(across * plot.over.clientWidth, "x")));
  }

  /** @param {{ across: number, down?: number } | undefined} cursor Nothing hides it. */
  #moveCursor(cursor) {
    this.#cursor = cursor && { ...cursor, across: Math.max(0, Math.min(1, cursor.across)) };
    const [plot, shown] = [this.#plot, this.#shown];
    this.#marker.hidden = !cursor;
    if (!this.#cursor || !plot || !shown) return void fill(this.#values);
    const { across, down } = this.#cursor;
    const other = this.#dragged ?? across;
    Object.assign(this.#marker.style, {
      left: `${100 * Math.min(across, other)}%`,
      width: `${100 * Math.abs(across - other)}%`,
    });
    const y = down === undefined ? down : plot.posToVal(down * plot.over.clientHeight, "y");
    fill(this.#values, ...valuesAt(shown.series, shown.look.by, plot.posToVal(across * plot.over.clientWidth, "x"), y));
  }
}
