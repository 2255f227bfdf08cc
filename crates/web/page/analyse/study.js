// What is being analysed: a tree of moves, and the file that it came from. The browser keeps it.

import { ask } from "../api.js";
import { counted, download } from "../dom.js";
import { gameName } from "../rules.js";
import { recall } from "../saved.js";
import { Shelf } from "../shelf.js";
import { Move } from "./tree.js";

/** @import { GameEntry, ListedMove, Setup } from "../types.js" */
/** @typedef {{ name: string, entries: GameEntry[], at: number }} RecordFile Its games' texts together are the whole file. */

/**
 * @typedef {object} Contents
 * @property {Setup} setup Its moves are those of the game that was opened, which stay its main line.
 * @property {ListedMove[]} nodes
 * @property {[string, string][]} facts Without a file, these are saved as its tags.
 * @property {RecordFile} [file]
 * @property {boolean} [isChanged] Whether it has changes that are not saved.
 */

/** @param {Contents} contents */
function title({ setup, nodes, file }) {
  const comment = nodes.findLast((node) => node.comment)?.comment?.slice(0, 40);
  return [file?.name || gameName(setup.rules), counted(nodes.length - 1, "move"), comment && `“${comment}”`]
    .filter(Boolean)
    .join(", ");
}

export const studies = new Shelf("study", "#/analyse", "Other analyses that are not saved", title);

export class Study {
  /** @param {Contents} contents */
  constructor({ setup, nodes, facts, file, isChanged = false }) {
    this.setup = setup;
    this.start = Move.tree(nodes, setup.moves.length);
    this.facts = facts;
    this.file = file;
    this.isChanged = isChanged;
  }

  /**
   * A study of some moves, all of which may be changed.
   * @param {Setup} wanted
   * @param {AbortSignal} signal
   */
  static async ofMoves(wanted, signal) {
    const { setup, movers } = await ask("game", wanted, signal);
    const moves = movers.map((mover, parent) => ({ parent, letter: setup.moves[parent], mover }));
    return new Study({
      setup: { ...setup, moves: "" },
      nodes: [{ parent: 0, letter: "", mover: 0 }, ...moves],
      facts: [],
    });
  }

  /**
   * @param {RecordFile} file
   * @param {AbortSignal} signal
   */
  static async ofFile(file, signal) {
    return new Study({ ...(await ask("tree", sourceOf(file), signal)), file });
  }

  /**
   * The study that the browser has kept, if it has one.
   * @param {AbortSignal} signal
   */
  static async kept(signal) {
    const contents = studies.recall();
    if (contents) return new Study(contents);
    // The oldest form that a browser may hold is one line with its tags and comments.
    /** @type {{ setup: Setup, tags: [string, string][], comments: [number, string][] } | null} */
    const record = recall("record");
    if (!record) return undefined;
    const study = await Study.ofMoves(record.setup, signal);
    const moves = study.start.all();
    for (const [after, text] of record.comments) moves[after].comment = `${moves[after].comment}\n${text}`.trim();
    study.facts = record.tags;
    return study;
  }

  /** @param {boolean} isChange Whether a person has just opened or changed it. */
  keep(isChange) {
    const { setup, facts, file, isChanged } = this;
    return studies.keep({ setup, facts, file, isChanged, nodes: this.start.list() }, this.#isUnsaved(), isChange);
  }

  /** Whether it has work to lose. A single line without comments has none, since its address holds it all. */
  #isUnsaved() {
    return this.isChanged && (!!this.file || this.start.all().some((move) => move.comment || move.children.length > 1));
  }

  /** Asks before work is lost. */
  mayBeReplaced() {
    return !this.#isUnsaved() || confirm("The analysis on the board has changes that are not saved. Give them up?");
  }

  /**
   * The study of another game of its file, in which this game keeps its changes.
   * @param {RecordFile} file
   * @param {number} at
   * @param {AbortSignal} signal
   */
  async otherGame(file, at, signal) {
    const entries = await this.#entries(file, signal);
    return Object.assign(await Study.ofFile({ ...file, entries, at }, signal), { isChanged: this.isChanged });
  }

  /**
   * Hands the browser the record to save, with the whole file around it.
   * @param {AbortSignal} signal
   */
  async save(signal) {
    const [{ file, setup, facts }, nodes] = [this, this.start.list()];
    const entries = file
      ? await this.#entries(file, signal)
      : [await ask("save", { game: setup, tags: facts, nodes }, signal)];
    download(file?.name || `${setup.rules.split(" ")[0]}.ogn`, new Blob(entries.map((entry) => entry.text)));
    this.isChanged = JSON.stringify(nodes) !== JSON.stringify(this.start.list());
  }

  /**
   * @param {RecordFile} file
   * @param {AbortSignal} signal
   */
  async #entries(file, signal) {
    const request = { game: this.setup, source: sourceOf(file), nodes: this.start.list(), pasted: !file.name };
    const { text } = await ask("save", request, signal);
    return file.entries.with(file.at, { ...file.entries[file.at], text });
  }
}

/** @param {RecordFile} file */
function sourceOf({ entries, at }) {
  const entry = entries[at];
  return { rules: "rules" in entry ? entry.rules : "", text: entry.text };
}
