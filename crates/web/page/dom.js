// Making elements. Text from anywhere becomes a text node, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** The events by which a person asks for something, as opposed to pointing at it. */
const COMMANDS = ["click", "change", "submit"];

/**
 * Runs a listener. A command goes up the page as the event `attempt`, so that the nearest `Notice` runs it.
 * @param {Element} element
 * @param {Event} event
 * @param {() => unknown} work
 */
function handle(element, event, work) {
  if (!COMMANDS.includes(event.type) || !element.isConnected) work();
  else element.dispatchEvent(new CustomEvent("attempt", { bubbles: true, detail: work }));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function under `onclick` and the like listens; a `Notice` shows its failure.
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice(2), (event) => handle(element, event, () => value(event)));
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
 * @param {EventTarget | null} [focus]
 */
export function isShortcut(event, focus = event.target) {
  const isTyping = focus instanceof Element && focus.closest("input:not([type=checkbox]), select, textarea, dialog");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}

/** @type {PromiseWithResolvers<void> | undefined} */
let press;
addEventListener("pointerdown", ({ target }) => {
  // A list that opens takes the pointer, and the page never hears of its release.
  if (!(target instanceof HTMLSelectElement)) press ??= Promise.withResolvers();
});
for (const type of ["pointerup", "pointercancel", "keydown"])
  addEventListener(type, () => {
    if (press) setTimeout(press.resolve);
    press = undefined;
  });

/** Waits until a click that has begun is over. What moves before that takes the click away from its button. */
export async function clickEnded() {
  await press?.promise;
}

/**
 * Gives an element these children, and leaves it alone if it has them, so that it keeps the keyboard's focus.
 * @param {Element} element
 * @param {Element[]} children
 */
export function arrange(element, children) {
  const wanted = new Set(children);
  for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, at) => element.children[at] === child || element.insertBefore(child, element.children[at]));
}

/**
 * Sets an element's text, and leaves it alone if that is the same, so that it can be selected and is read out once.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Hands the browser a file to save.
 * @param {string} name
 * @param {Blob} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value A value from -1 to 1. */
export function signed(value) {
  return `${value <= -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
}
