// The tree of moves as text: the main line, with its comments between the moves and its variations indented.

import { fill, html, write } from "../dom.js";
import { SEATS } from "../types.js";

/** @import { Move } from "./tree.js" */

export class Notation {
  /** @type {Map<Move, { button: HTMLElement, mark: HTMLElement, lead: HTMLElement, comment: HTMLElement }>} */
  #shown = new Map();
  /** @type {HTMLElement | undefined} */
  #current;
  /** What a move is called. */
  name = (/** @type {string} */ letter) => letter;
  element = html("div", { class: "notation", role: "group", "aria-label": "Moves and variations" });

  /** @param {(move: Move) => unknown} go Is told the move that was chosen. */
  constructor(go) {
    this.go = go;
  }

  /** @param {Move} start */
  show(start) {
    this.#shown.clear();
    fill(this.element, this.#line(start));
  }

  /**
   * Brings a move's comments and its judge's mark up to date.
   * @param {Move} move
   */
  refresh(move) {
    const shown = this.#shown.get(move);
    if (!shown) return;
    const { mark = "", best = "" } = move.judgement ?? {};
    write(shown.lead, move.lead);
    write(shown.comment, move.comment);
    write(shown.mark, mark);
    shown.mark.className = mark === "?" ? "mistake" : "blunder";
    shown.button.title = mark
      ? `${mark === "?" ? "A mistake" : "A blunder"}: ${this.name(best)} was better`
      : SEATS[move.mover];
  }

  /**
   * Marks the move on the board, and brings it into sight.
   * @param {Move} move
   */
  select(move) {
    const hadFocus = this.element.contains(document.activeElement);
    Object.assign(this.#current ?? {}, { ariaCurrent: null, tabIndex: -1 });
    const button = (this.#current = this.#shown.get(move)?.button);
    if (!button) return;
    Object.assign(button, { ariaCurrent: "true", tabIndex: 0 });
    const { scrollTop, clientHeight } = this.element;
    const isInSight =
      button.offsetTop >= scrollTop && button.offsetTop + button.offsetHeight <= scrollTop + clientHeight;
    if (!isInSight) this.element.scrollTop = button.offsetTop - clientHeight / 2;
    if (hadFocus) button.focus({ preventScroll: true });
  }

  /**
   * A line from its first move on. As in a record, a variation stands after the move that it replaces.
   * @param {Move} first
   * @returns {HTMLElement}
   */
  #line(first) {
    const line = html("div", { class: first.parent ? "variation" : "main" }, ...this.#move(first));
    for (let move = /** @type {Move | undefined} */ (first); move; move = move.next()) {
      const next = move.next();
      if (next) line.append(...this.#move(next));
      line.append(...move.children.filter((child) => child !== next).map((child) => this.#line(child)));
    }
    return line;
  }

  /** @param {Move} move */
  #move(move) {
    const [lead, comment, mark] = [html("span", { class: "comment" }), html("span", { class: "comment" }), html("em")];
    const about = { type: "button", tabindex: -1, onclick: () => this.go(move) };
    const glyphs = move.glyphs.length > 0 && html("span", { class: "glyphs" }, move.glyphs.map(signOf).join(" "));
    const button = move.parent
      ? html(
          "button",
          { ...about, class: `move owner-${move.mover}` },
          html("small", {}, move.number),
          this.name(move.letter),
          glyphs,
          mark,
        )
      : html("button", { ...about, class: "start" }, "Start");
    this.#shown.set(move, { button, mark, lead, comment });
    this.refresh(move);
    return [lead, button, comment, ...move.asides.map((aside) => html("span", { class: "comment" }, `(${aside})`))];
  }
}

/** @param {string} glyph A mark of a record, which may give the six usual ones by number, as `$1` to `$6`. */
function signOf(glyph) {
  return { $1: "!", $2: "?", $3: "!!", $4: "??", $5: "!?", $6: "?!" }[glyph] ?? glyph;
}
