// The list of a game's moves.

import { fill, html } from "./dom.js";
import { SEATS } from "./types.js";

/** @import { Judgement, View } from "./types.js" */

export class MoveList {
  /** @type {HTMLElement[]} */
  #items = [];
  #shown = "";
  element = html("ol", { class: "moves", "aria-label": "Moves" });

  /** @param {(number: number) => unknown} [go] Makes the moves buttons, and is told which was chosen. */
  constructor(go) {
    this.go = go;
  }

  /**
   * @param {View} view The whole game.
   * @param {number} current The number of the move to mark and bring into sight.
   */
  show({ setup, movers }, current) {
    const hadFocus = this.element.contains(document.activeElement);
    if (this.#shown !== JSON.stringify(setup)) {
      this.#shown = JSON.stringify(setup);
      this.#items = [...setup.moves].map((letter, at) => {
        const kind = this.go ? { type: "button", onclick: () => this.go?.(at + 1) } : {};
        const about = { class: `move owner-${movers[at]}`, title: SEATS[movers[at]], ...kind };
        return html(this.go ? "button" : "span", about, html("small", {}, at + 1), letter, html("em"));
      });
      fill(this.element, ...this.#items.map((item) => html("li", {}, item)));
    }
    this.#items.forEach((item, at) => {
      item.setAttribute("aria-current", String(at + 1 === current));
      if (this.go) item.tabIndex = at + 1 === Math.max(current, 1) ? 0 : -1;
    });
    const item = this.#items[Math.max(current - 1, 0)];
    if (item) this.element.scrollTop = item.offsetTop - this.element.clientHeight / 2;
    if (hadFocus) item?.focus({ preventScroll: true });
  }

  /** @param {Judgement} judgement */
  mark({ number, mark, best }) {
    const item = this.#items[number - 1];
    if (!mark || !item?.lastElementChild) return;
    item.lastElementChild.textContent = mark;
    item.classList.add(mark === "?" ? "mistake" : "blunder");
    item.title = `${mark === "?" ? "A mistake" : "A blunder"}: ${best} was better`;
  }
}
