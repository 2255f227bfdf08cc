// What outlasts a reload. Each tab has its own, and a new tab starts from what a person last changed in any.

export const PREFIX = "kboo.1.";

/**
 * @param {string} key
 * @param {boolean} [ofAnyTab] False for what this tab itself has kept.
 * @returns {any} Null if nothing readable is kept.
 */
export function recall(key, ofAnyTab = true) {
  try {
    const shared = ofAnyTab ? localStorage.getItem(PREFIX + key) : null;
    return JSON.parse(sessionStorage.getItem(PREFIX + key) ?? shared ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 * @param {boolean} [isChange] False for what a tab has merely loaded, which must not replace another tab's work.
 * @returns {boolean} Whether it was kept. A browser may forbid storage, or have no room left.
 */
export function keep(key, value, isChange = true) {
  try {
    const text = JSON.stringify(value);
    sessionStorage.setItem(PREFIX + key, text);
    if (isChange) localStorage.setItem(PREFIX + key, text);
    return true;
  } catch {
    return false;
  }
}
