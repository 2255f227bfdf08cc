// Heaps of seeds. Each seed has its own place, turn and shade, so a heap keeps still as it grows.

import { html } from "./dom.js";

const GOLDEN_ANGLE = 2.399963;
/** A heap of more seeds looks no larger. */
const MOST = 60;

/**
 * A number from 0 to 1 that looks random and is always the same for one key.
 * @param {number} key
 */
function scatter(key) {
  const wave = Math.sin(key * 12.9898) * 43758.5453;
  return wave - Math.floor(wave);
}

/**
 * Adds or removes seeds until a heap shows `count`.
 * @param {HTMLElement} heap
 * @param {number} count
 * @param {number} key Tells this heap from others.
 * @param {number} [layer] How many seeds cover its floor.
 */
export function setSeeds(heap, count, key, layer = 13) {
  while (heap.childElementCount > Math.min(count, MOST)) heap.lastElementChild?.remove();
  for (let at = heap.childElementCount; at < Math.min(count, MOST); at++) {
    const [height, own] = [Math.floor(at / layer), key * 97 + at];
    const radius = 35 * Math.sqrt(((at % layer) + 0.6) / layer) * 0.92 ** height;
    const angle = at * GOLDEN_ANGLE + scatter(key + height) * 6.3;
    const seed = html("i", { class: `seed shade-${Math.floor(scatter(own + 0.5) * 4)}` });
    seed.style.left = `${50 + radius * Math.cos(angle)}%`;
    seed.style.top = `${50 + radius * Math.sin(angle)}%`;
    seed.style.setProperty("--turn", `${Math.round(scatter(own) * 70 - 35)}deg`);
    heap.append(seed);
  }
}
