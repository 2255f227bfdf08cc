// Requests to the server, and waiting.

/** @import { Answers } from "./types.js" */

/** What was asked is understood and cannot be done, so there is no use in trying it again. */
export class Refusal extends Error {}

/** A server that has been silent for this long is told of. It is longer than any player thinks about a move. */
const PATIENCE_MS = 6000;

/** @type {Set<Promise<unknown>>} */
const overdue = new Set();

/**
 * Waits for the server, and shows a sign while that takes too long.
 * @template T
 * @param {Promise<T>} answer
 */
function watched(answer) {
  const show = () => document.getElementById("overdue")?.toggleAttribute("hidden", overdue.size === 0);
  const timer = setTimeout(() => overdue.add(answer) && show(), PATIENCE_MS);
  return answer.finally(() => {
    clearTimeout(timer);
    if (overdue.delete(answer)) show();
  });
}

/**
 * Asks, and gives the last line of the answer. Aborting stops the server's search.
 * @template {keyof Answers} Route
 * @param {Route} route
 * @param {object} request Sent as JSON, or as it is if it is a Blob.
 * @param {AbortSignal} signal
 * @param {(line: Answers[Route]) => void} [onLine] Is given every line as it comes.
 * @returns {Promise<Answers[Route]>}
 */
export async function ask(route, request, signal, onLine) {
  const body = request instanceof Blob ? request : JSON.stringify(request);
  const lost = () => {
    signal.throwIfAborted();
    throw new Error("The server does not answer. Is kboo serve still running?");
  };
  const response = await watched(fetch(`api/${route}`, { method: "POST", body, signal })).catch(lost);
  if (!response.ok || !response.body) {
    const refusal = await response.json().catch(() => ({ error: response.statusText }));
    throw [400, 404].includes(response.status) ? new Refusal(refusal.error) : new Error(refusal.error);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => watched(reader.read()).catch(lost);
  let [rest, last] = ["", undefined];
  for (let part = await read(); !part.done; part = await read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.map((text) => JSON.parse(text))) {
      signal.throwIfAborted();
      if (line.error) throw new Error(line.error);
      onLine?.(line);
      last = line;
    }
  }
  signal.throwIfAborted();
  if (last === undefined) throw new Error("The server's answer was cut short.");
  return last;
}

/**
 * For work of which only the newest counts: each call aborts the signal that the last one gave.
 * @param {AbortSignal} lifetime Aborts them all.
 * @returns {() => AbortSignal}
 */
export function newestOnly(lifetime) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([lifetime, current.signal]);
  };
}

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal Ends it early.
 * @returns {Promise<void>}
 */
export function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const end = () => {
      signal.removeEventListener("abort", end);
      resolve();
    };
    if (signal.aborted) return resolve();
    signal.addEventListener("abort", end);
    setTimeout(end, milliseconds);
  });
}
