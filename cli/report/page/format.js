// How figures and names are spelt.

/** @param {number} value */
function tenths(value) {
  return (Math.round(value * 10) / 10 + 0).toFixed(1).replace("-", "−");
}

/** @param {number} value */
export function percent(value) {
  return `${tenths(value)}%`;
}

/** @param {Estimate} estimate */
export function interval(estimate) {
  return `${tenths(estimate.low)} to ${tenths(estimate.high)}`;
}

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en");
}

/** @param {number} value @param {string} noun */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} ns */
export function duration(ns) {
  const units = ["ns", "µs", "ms", "s"];
  let unit = 0;
  for (; Math.abs(ns) >= 999.5 && unit < units.length - 1; unit++) ns /= 1000;
  return `${Number(ns.toPrecision(3))} ${units[unit]}`;
}

/** @type {Record<string, string>} */
const TONES = { "worth speeding up": "good", "no effect": "none", harmful: "bad" };

/**
 * The class that colours a verdict.
 * @param {{verdict: string}} line
 */
export function tone(line) {
  return TONES[line.verdict] ?? "unsure";
}

/**
 * What a prediction for this point is a share of.
 * @param {Point} point
 */
export function saving(point) {
  return point.kind === "throughput" ? "time saved" : `${point.metric} latency saved`;
}
