// The buttons and keys that walk through a tree of moves.

import { button, enable, html, isShortcut } from "../dom.js";

/** @import { Move } from "./tree.js" */
/** @typedef {(move: Move) => Move | undefined} Step Where it leads from a move, if anywhere. */

/**
 * @param {number} way
 * @returns {Step}
 */
function sibling(way) {
  return (move) => move.parent?.children[move.parent.children.indexOf(move) + way];
}

/** @type {{ key: string, step: Step, sign?: string, name?: string }[]} */
const STEPS = [
  { key: "Home", sign: "«", name: "To the start", step: (move) => move.path()[0]?.parent },
  { key: "ArrowLeft", sign: "‹", name: "A move back", step: (move) => move.parent },
  { key: "ArrowRight", sign: "›", name: "A move on", step: (move) => move.children[0] },
  { key: "End", sign: "»", name: "To the end", step: (move) => move.next() && move.line().at(-1) },
  { key: "ArrowUp", step: sibling(-1) },
  { key: "ArrowDown", step: sibling(1) },
];

export class Steps {
  /**
   * @param {(step: Step) => void} take
   * @param {AbortSignal} lifetime
   */
  constructor(take, lifetime) {
    this.buttons = STEPS.flatMap(({ sign, name, step }) =>
      sign ? [{ step, element: button(sign, () => take(step), { "aria-label": name, title: name }) }] : [],
    );
    this.element = html("div", { class: "actions steps" }, ...this.buttons.map(({ element }) => element));
    // A list keeps the keyboard only while a person steps through it with up and down.
    let isBrowsing = false;
    const release = (/** @type {Event} */ { target }) => {
      if (target instanceof HTMLSelectElement && !isBrowsing && !target.closest("dialog")) target.blur();
    };
    addEventListener("change", release, { signal: lifetime });
    addEventListener("keyup", () => (isBrowsing = false), { signal: lifetime });
    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const found = STEPS.find(({ key }) => key === event.key);
      isBrowsing = !found?.sign;
      release(event);
      if (!found || !isShortcut(event, document.activeElement) || !this.element.isConnected) return;
      event.preventDefault();
      take(found.step);
    };
    addEventListener("keydown", onKey, { signal: lifetime });
  }

  /** @param {Move} move */
  show(move) {
    this.buttons.forEach(({ step, element }) => enable(element, Boolean(step(move))));
  }
}
