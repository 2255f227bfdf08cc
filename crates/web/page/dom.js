// Making elements. Text from anywhere becomes a text node, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function under `onclick` and the like listens; its failure is shown.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice(2), (event) => attempt(() => value(event)));
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces the children of an element.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const shown = children.filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
  return element;
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function button(text, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, text);
}

/**
 * Greys a button out without taking the keyboard's focus from it.
 * @param {HTMLElement} control
 * @param {boolean} isUsable
 */
export function enable(control, isUsable) {
  control.setAttribute("aria-disabled", String(!isUsable));
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 * @param {string} [meaning]
 */
export function field(text, control, meaning) {
  control.setAttribute("aria-label", text);
  return html("label", { class: "field" }, html("span", {}, text), control, meaning && html("small", {}, meaning));
}

/**
 * @param {string} value
 * @param {string} [text]
 */
export function option(value, text = value) {
  return html("option", { value }, text);
}

/**
 * Whether a key is meant for the view, and not for a field, a dialog or the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
  const isTyping =
    event.target instanceof Element && event.target.closest("input:not([type=checkbox]), select, textarea, dialog");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}

/**
 * Runs some work, and shows why it failed, unless it was only called off.
 * @param {() => unknown} work
 * @param {Element | null} [place] Where to say it; at the top of the page if not given.
 */
export async function attempt(work, place) {
  try {
    if (place) fill(place);
    await work();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    showProblem(error instanceof Error ? error.message : String(error), place);
  }
}

/**
 * @param {string} text Empty to take it away.
 * @param {Element | null} [place]
 */
export function showProblem(text, place = document.getElementById("problem")) {
  if (place && place.textContent !== text) place.textContent = text;
}

/** @param {number} value A value from -1 to 1. */
export function signed(value) {
  return `${value <= -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
}
