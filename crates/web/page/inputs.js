// A person's moves and commands, carried out one after another.

import { isCalledOff } from "./notice.js";

/** @import { Notice } from "./notice.js" */

/** Keys that follow each other so closely were typed before the first one's refusal could be seen. */
const BURST_MS = 400;

/** Each input waits for those before it. If one fails, those behind it are dropped, since they counted on it. */
export class Inputs {
  #last = Promise.resolve();
  #failures = 0;
  #deafUntil = 0;
  #notice;

  /** @param {Notice} notice */
  constructor(notice) {
    this.#notice = notice;
  }

  /** @param {() => unknown} action Must change nothing unless it succeeds. */
  add(action) {
    const failures = this.#failures;
    this.#last = this.#last.then(async () => {
      if (failures !== this.#failures) return;
      this.#notice.clear();
      try {
        await action();
      } catch (error) {
        if (isCalledOff(error)) return;
        this.#failures++;
        this.#deafUntil = performance.now() + BURST_MS;
        this.#notice.show(error, () => this.add(action));
      }
    });
  }

  /** Takes back the last failure's message and its hold on the keys, since what caused it has passed. */
  forgive() {
    this.#notice.clear();
    this.#deafUntil = 0;
  }

  /**
   * The same for a typed move, which is also dropped if it comes hard on a failure.
   * @param {() => unknown} action
   */
  type(action) {
    if (performance.now() < this.#deafUntil) this.#deafUntil = performance.now() + BURST_MS;
    else this.add(action);
  }
}
