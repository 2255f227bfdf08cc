// The list of a game's moves.

import { moveName } from "../choice.js";
import { fill, html } from "../dom.js";
import { SEATS } from "../types.js";

/** @import { View } from "../types.js" */

export class MoveList {
  element = html("ol", { class: "moves", "aria-label": "Moves" });

  /** @param {View} view */
  show(view) {
    const { setup, movers } = view;
    const items = [...setup.moves].map((letter, at) => {
      const about = {
        class: `move owner-${movers[at]}`,
        title: SEATS[movers[at]],
        "aria-current": `${at === movers.length - 1}`,
      };
      return html("li", {}, html("span", about, html("small", {}, at + 1), moveName(view, letter)));
    });
    fill(this.element, ...items).scrollTop = this.element.scrollHeight;
  }
}
