// What outlasts a reload. Each tab keeps its own, and a new tab starts from the last one written.

const PREFIX = "kboo.1.";

/**
 * @param {string} key
 * @returns {any} Null if nothing readable is kept.
 */
export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + key) ?? localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function keep(key, value) {
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // A browser that forbids storage can still play.
  }
}
