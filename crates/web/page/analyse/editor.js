// What can be done to the move on the board: writing its comment, and moving or deleting its variation.

import { button, counted, html } from "../dom.js";

/** @import { Move } from "./tree.js" */

export class Editor {
  /** @type {Move | undefined} */
  #move;
  /** What a move is called. */
  name = (/** @type {string} */ letter) => letter;
  #lead = this.#field("lead", "The comment before this variation");
  #comment = this.#field("comment", "Comment");

  /**
   * @param {object} listeners
   * @param {(move: Move) => void} listeners.commented
   * @param {(move: Move) => void} listeners.promote
   * @param {(move: Move) => void} listeners.remove
   */
  constructor({ commented, promote, remove }) {
    this.commented = commented;
    const removeIfMeant = (/** @type {Move} */ move) => {
      const lost = move.all();
      const isSlight = lost.length === 1 && !move.comment && !move.lead;
      if (isSlight || confirm(`Delete ${counted(lost.length, "move")}, with any comments?`)) remove(move);
    };
    this.promote = button("Move the variation up", () => this.#move && promote(this.#move));
    this.remove = button("Delete from here", () => this.#move && removeIfMeant(this.#move));
    const actions = html("div", { class: "actions" }, this.promote, this.remove);
    this.element = html("div", { class: "editor" }, this.#lead, this.#comment, actions);
  }

  /** @param {Move} move */
  show(move) {
    this.#move = move;
    [this.#lead.value, this.#lead.hidden] = [move.lead, !move.lead];
    this.#comment.value = move.comment;
    this.#comment.placeholder = move.parent
      ? `Comment on move ${move.number}, ${this.name(move.letter)}`
      : "Comment on the start";
    this.promote.hidden = !move.promotable();
    this.remove.hidden = move.isOwn || !move.parent;
  }

  /**
   * @param {"lead" | "comment"} part
   * @param {string} label
   */
  #field(part, label) {
    const oninput = () => {
      if (!this.#move) return;
      this.#move[part] = element.value;
      this.commented(this.#move);
    };
    // Escape gives the keys back to the board.
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => key === "Escape" && element.blur();
    /** @type {HTMLTextAreaElement} */
    const element = html("textarea", { rows: 2, "aria-label": label, oninput, onkeydown });
    return element;
  }
}
