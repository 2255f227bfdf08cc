// Numbers, times and names as the dashboard writes and sorts them.

/** By their significant digits, from four on. */
const SHORT = Array.from(
  { length: 9 },
  (_, more) => new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 + more }),
);

/**
 * @param {number} value
 * @param {number} [more] The digits to add to the usual ones.
 */
export function short(value, more = 0) {
  const size = Math.abs(value);
  const plain = size >= 1000 && size < 10_000 && String(Number(value.toFixed(more)));
  const text = plain || (size > 0 && size < 0.001 ? value.toExponential(1 + more) : SHORT[more].format(value));
  return text.replace(/^-/, "−");
}

/**
 * The numbers of an axis, with as many digits as it takes to tell them apart.
 * @param {number[]} ticks
 */
export function tickLabels(ticks) {
  const forms = SHORT.map((_, more) => ticks.map((tick) => short(tick, more)));
  return forms.find((labels) => new Set(labels).size === ticks.length) ?? forms[0];
}

/** @param {number} value */
export function elo(value) {
  return String(Math.round(value)).replace("-", "−");
}

/** @param {number} seconds */
export function duration(seconds) {
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  if (whole < 60) return `${whole} s`;
  if (whole < 600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * Orders names as people do, with the numbers in them by size: 8 before 16, and 0.003 before 0.01.
 * @param {string} one
 * @param {string} other
 */
export function byName(one, other) {
  const [a, b] = [one, other].map((name) => name.split(/(\d+(?:\.\d+)?(?:e-?\d+)?)/));
  const orders = a.map((part, at) =>
    at >= b.length ? 1 : at % 2 ? Number(part) - Number(b[at]) : part.localeCompare(b[at]),
  );
  return orders.find((order) => order !== 0) ?? a.length - b.length;
}
