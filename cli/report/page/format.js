// How figures and names are spelt.

/** @param {number} value @param {number} decimals */
function rounded(value, decimals) {
  return (Number(value.toFixed(decimals)) + 0).toFixed(decimals).replace("-", "−");
}

/** @param {number} value */
export function percent(value) {
  return `${rounded(value, 1)}%`;
}

/** Most lines gain less than one percent, and are told apart by a second decimal. @param {number} value */
function gainDecimals(value) {
  return Math.abs(value) < 0.995 ? 2 : 1;
}

/** @param {number} value */
export function saved(value) {
  return `${rounded(value, gainDecimals(value))}%`;
}

/** @param {Figure} figure */
export function gainText({ value, atMost }) {
  return `${atMost ? "≤ " : ""}${saved(value)}`;
}

/** @param {Estimate} estimate */
export function interval({ value, low, high }) {
  const decimals = Math.max(-low, high) < 10 ? gainDecimals(value) : 1;
  return `${rounded(low, decimals)} to ${rounded(high, decimals)}`;
}

/** Without anonymous namespaces and template arguments. @param {string} name */
export function briefName(name) {
  let brief = name.replaceAll("(anonymous namespace)::", "");
  for (let before = ""; before !== brief;) {
    before = brief;
    brief = brief.replace(/(?<=\w)(?<!operator)<[^<>]*>/g, "\0");
  }
  return brief.replaceAll("\0", "<>");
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
const TONES = {
  "worth speeding up": "good",
  "small gain": "good",
  "no effect": "none",
  harmful: "bad",
};

/**
 * The class that colours a verdict.
 * @param {{verdict: string}} figure
 */
export function tone(figure) {
  return TONES[figure.verdict] ?? "unsure";
}

/**
 * What a prediction for this point is a share of.
 * @param {Outcome} point
 */
export function saving(point) {
  return point.kind === "throughput" ? "time saved" : `${point.metric} latency saved`;
}
