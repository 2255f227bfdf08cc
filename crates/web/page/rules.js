// The form for choosing a game and editing its rules. The server says whether they can be played.

import { Refusal, ask, newestOnly } from "./api.js";
import { clickEnded, field, fill, html, option } from "./dom.js";
import { Notice } from "./notice.js";

/** @import { Games, Option, View } from "./types.js" */

/** @param {string} name A preset's or an option's. */
function titled(name) {
  if (name === "toguz") return "Toguz kumalak";
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** @param {string} rules */
export function gameName(rules) {
  return (
    titled(rules.split(" ")[0]) + rules.replace(/^\S+/, "").replace("{ ", "(").replace(" }", ")").replaceAll("'", "")
  );
}

/** What each option means. */
const MEANINGS = new Map(
  Object.entries({
    rows: "Rows of holes: 2, 3 or 4",
    houses: "Holes in a row: 2 to 10",
    seeds: "Seeds in a hole at the start",
    capture: "How seeds are caught",
    counts: "What a chain catches",
    grand_slam: "A chain may take all",
    last_seed: "Its fate, with facing",
    laps: "The most in a turn",
    skip_origin: "Pass the hole lifted",
    sow_origin: "One seed stays behind",
    sow_bank: "Sow your own bank too",
    feed: "Give to an empty side",
    min_lift: "The fewest seeds lifted",
    end: "Who must be out of moves",
    majority: "Over half the seeds wins",
    repetition: "Who counts the rest",
    move_limit: "In a round; 0 for none",
    rounds: "The most in a game",
  }),
);

/** @param {View} view */
export function rulesInWords(view) {
  return html("ul", { class: "about" }, ...view.about.map((line) => html("li", {}, line)));
}

/**
 * A refusal of the rules, with the options named as the form names them.
 * @param {string} text
 */
function inFormWords(text) {
  const named = (/** @type {string} */ _, /** @type {string} */ key, /** @type {string | undefined} */ value) => {
    const word = { true: "on", false: "off" }[value ?? ""] ?? value?.replace(/["']/g, "");
    if (!MEANINGS.has(key)) return `“${key}”`;
    return value === undefined ? titled(key) : `“${titled(key)}: ${word}”`;
  };
  const plain = text
    .replace(/(^|\()the rules(: |\))| \(the rules\)/g, "")
    .replace(/`(?:game\.)?(\w+)(?: = ([^`]+))?`/g, named);
  return plain.replace(/, not ""$/, "");
}

export class RulesForm {
  /** @type {Map<string, () => string>} Each option's value as TOML. */
  #values = new Map();
  /** @type {Promise<unknown>} */
  #loading = Promise.resolve();
  #options = html("div", { class: "options" });
  #editor = html("details", {}, html("summary", {}, "Edit the rules"), this.#options);
  #about = html("div");
  /** Stands under the option that was last changed. */
  #notice = new Notice();

  /**
   * @param {Games} games
   * @param {AbortSignal} lifetime
   * @param {() => unknown} [changed] Is told when a person has chosen other rules that can be played.
   * @param {(view: View) => unknown} [shown] Is told the start of a game by any rules that the form comes to show.
   */
  constructor(games, lifetime, changed, shown) {
    this.shown = shown;
    this.games = games;
    this.next = newestOnly(lifetime);
    const presets = games.presets.map((name) => option(name, titled(name)));
    /** @type {HTMLSelectElement} */
    this.preset = html("select", { onchange: () => this.load(this.preset.value).then(changed) }, ...presets);
    /** @param {Event} event */
    const onchange = async ({ target }) => {
      await clickEnded();
      if (target instanceof Element) target.closest(".field")?.after(this.#notice.element);
      if (await this.checked(this.next())) await changed?.();
    };
    const editor = html("div", { onchange }, this.#editor);
    this.element = html("div", { class: "stack" }, field("Game", this.preset), this.#about, editor);
  }

  /** @param {string} rules */
  async load(rules) {
    const loading = ask("game", { rules }, this.next());
    this.#loading = loading.catch(() => {});
    const view = await loading;
    const { preset, ...options } = view.options;
    this.preset.value = this.#options.dataset.preset = String(preset);
    this.#values.clear();
    this.#notice.clear();
    const fields = Object.entries(options).map(([key, value]) =>
      field(titled(key), this.#control(key, value), MEANINGS.get(key)),
    );
    fill(this.#options, ...fields, this.#notice.element);
    fill(this.#about, rulesInWords(view));
    this.shown?.(view);
  }

  /**
   * The start of a game by the form's rules. If they cannot be played, the form says why and there is none.
   * @param {AbortSignal} signal
   */
  async checked(signal) {
    await this.#loading;
    if (this.#options.dataset.preset !== this.preset.value) await this.load(this.preset.value);
    const rules = `${this.#options.dataset.preset} { ${[...this.#values].map(([key, value]) => `${key} = ${value()}`).join(", ")} }`;
    try {
      const view = await ask("game", { rules }, signal).finally(clickEnded);
      this.#notice.clear();
      fill(this.#about, rulesInWords(view));
      this.shown?.(view);
      return view;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#editor.open = true;
      this.#notice.clear();
      this.#notice.show(new Refusal(inFormWords(error.message)));
      return null;
    }
  }

  /**
   * @param {string} key
   * @param {Option} value
   */
  #control(key, value) {
    if (typeof value === "string") {
      const select = html("select", {}, ...this.games.choices[key].map((choice) => option(choice)));
      select.value = value;
      this.#values.set(key, () => JSON.stringify(select.value));
      return select;
    }
    if (typeof value === "boolean") {
      const box = html("input", { type: "checkbox", checked: value });
      this.#values.set(key, () => String(box.checked));
      return box;
    }
    const isList = Array.isArray(value);
    const input = html("input", { type: isList ? "text" : "number", value: isList ? value.join(", ") : value });
    const asToml = (/** @type {string} */ word) => (/^\d+$/.test(word) ? Number(word) : JSON.stringify(word));
    const list = () =>
      `[${input.value
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(asToml)}]`;
    this.#values.set(key, () => (isList ? list() : String(asToml(input.value))));
    return input;
  }
}
