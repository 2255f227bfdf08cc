// The colours of the curves. A canvas is out of the style sheets' reach, so they are chosen here for either theme.

/** For the light theme and for the dark. The hues come in the order of those in a sweep's report. */
const FIRST = [
  ["#1668b0", "#6fb6f5"],
  ["#b8500f", "#f5a05c"],
  ["#1e7a48", "#6fd39a"],
  ["#bb2757", "#f78cab"],
  ["#7c6a00", "#dcc952"],
  ["#08777f", "#5cd3db"],
  ["#55504a", "#c4bcb0"],
  ["#8d3fb0", "#d39bf0"],
];
const GOLDEN_ANGLE = 137.508;

/** @param {number} index No two have the same colour. */
function pair(index) {
  const [hue, shade] = [((index * GOLDEN_ANGLE) % 360).toFixed(1), (index % 3) * 0.07];
  return FIRST[index] ?? [`oklch(${0.4 + shade} 0.15 ${hue})`, `oklch(${0.68 + shade} 0.14 ${hue})`];
}

function isDark() {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** @param {number} index */
export function curveColour(index) {
  return pair(index)[Number(isDark())];
}

/**
 * Gives an element the colour of a curve as its variable `--run`, or takes that away.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {number | undefined} index
 */
export function tint(element, index) {
  element.style.setProperty("--run", index === undefined ? null : `light-dark(${pair(index)})`);
  return element;
}

/** The colours of a chart's card in the present theme. */
export function cardColours() {
  // A variable's own value is a `light-dark()` pair, which only an element can resolve.
  const probe = document.body.appendChild(document.createElement("span"));
  const [ink, muted, line, card] = ["--ink", "--muted", "--line", "--card"].map((variable) => {
    probe.style.color = `var(${variable})`;
    return getComputedStyle(probe).color;
  });
  probe.remove();
  return { ink, muted, line, card };
}

/**
 * Listens for a change between light and dark, by the page's button or by the system.
 * @param {() => void} listener
 * @param {AbortSignal} lifetime
 */
export function onThemeChange(listener, lifetime) {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  lifetime.addEventListener("abort", () => observer.disconnect());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener, { signal: lifetime });
}
