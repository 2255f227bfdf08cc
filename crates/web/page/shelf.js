// The unsaved work of all tabs, open or closed. Each piece has an entry of its own, so no tab replaces another's.

import { button, fill, html } from "./dom.js";
import { PREFIX, keep, recall } from "./saved.js";

/** @typedef {{ entry: string, isAuthor: boolean }} Claim The entry of a tab's work, and whether that tab wrote it. */

export class Shelf {
  #list = html("div", { class: "stack shelf" });

  /**
   * @param {string} key The key under which a tab keeps what it has in hand.
   * @param {string} address The view that shows such work.
   * @param {string} heading What the list of other work is called.
   * @param {(work: any) => string} title
   */
  constructor(key, address, heading, title) {
    this.key = key;
    this.address = address;
    this.heading = heading;
    this.title = title;
    this.#putBack();
    addEventListener("storage", () => {
      this.#putBack();
      if (this.#list.isConnected) this.list();
    });
  }

  /**
   * What this tab has in hand. A new tab takes up the newest unsaved work, or else what a person last changed.
   * @returns {any} Null if nothing is kept.
   */
  recall() {
    const [newest] = this.#entries();
    if (newest && recall(this.key, false) === null) this.#takeUp(newest);
    return recall(this.key);
  }

  /**
   * @param {unknown} value What this tab now has in hand.
   * @param {boolean} isUnsaved Whether it is work that nothing else holds.
   * @param {boolean} isChange False for what the tab has merely loaded.
   * @returns {boolean} Whether it was kept.
   */
  keep(value, isUnsaved, isChange) {
    const before = this.#claim();
    if (!keep(this.key, value, isChange && !isUnsaved)) return false;
    if (isUnsaved && before && !isChange) return true;
    // Names sort by age. An entry never changes, so a tab that removes one removes only what it has seen.
    const entry = `${this.key}.unsaved.${Date.now()}.${Math.random().toString(36).slice(2)}`;
    if (isUnsaved && !this.#write(entry)) return false;
    keep(`${this.key}.claim`, isUnsaved ? { entry, isAuthor: true } : null, false);
    if (before) localStorage.removeItem(PREFIX + before.entry);
    return true;
  }

  /** The other pieces of work, each as a button that brings it into this tab. */
  list() {
    const others = this.#entries().filter((entry) => entry !== this.#claim()?.entry);
    const choice = (/** @type {string} */ entry) =>
      button(this.title(recall(entry)), () => {
        this.#takeUp(entry);
        history.replaceState(null, "", this.address);
        location.reload();
      });
    fill(this.#list, html("h2", {}, this.heading), ...others.map(choice)).hidden = others.length === 0;
    return this.#list;
  }

  /** @returns {Claim | null} */
  #claim() {
    return recall(`${this.key}.claim`, false);
  }

  /** The names of all entries, the newest first. */
  #entries() {
    try {
      const names = Object.keys(localStorage).filter((name) => name.startsWith(`${PREFIX}${this.key}.unsaved.`));
      return names
        .map((name) => name.slice(PREFIX.length))
        .sort()
        .reverse();
    } catch {
      return [];
    }
  }

  /** @param {string} entry */
  #takeUp(entry) {
    keep(this.key, recall(entry), false);
    keep(`${this.key}.claim`, { entry, isAuthor: false }, false);
  }

  /**
   * Copies what this tab has in hand.
   * @param {string} entry
   */
  #write(entry) {
    try {
      localStorage.setItem(PREFIX + entry, sessionStorage.getItem(PREFIX + this.key) ?? "null");
      return true;
    } catch {
      return false;
    }
  }

  /** Another tab may have taken up this one's work, and then changed it or given it up. */
  #putBack() {
    const claim = this.#claim();
    if (claim?.isAuthor && !this.#entries().includes(claim.entry)) this.#write(claim.entry);
  }
}
