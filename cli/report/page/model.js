// What a change would gain. This mirrors analysis/predict/gain.c and whatif.c, and a test holds it
// equal to `causal whatif`. A number with errors is an array: its value, then each draw's error.
import { SUBJECT_OF_KEY, subjectOfLine } from "./data.js";
import { briefName } from "./format.js";
import { ROWS } from "./tree.js";

const DRAWS = 64;
const NORMAL_95 = 1.96;

/** @type {Map<PackedUncertain, Float64Array>} */
const UNCERTAINS = new Map();

/** @param {PackedUncertain | 0} packed */
function uncertain(packed) {
  if (!packed) return new Float64Array(DRAWS + 1);
  const known = UNCERTAINS.get(packed);
  if (known) return known;
  const [value, unit = 0, steps = ""] = packed;
  const number = new Float64Array(DRAWS + 1);
  number.set(
    [value, ...Int8Array.from(atob(steps), (step) => step.charCodeAt(0))].map((each, i) =>
      i ? each * unit : each,
    ),
  );
  UNCERTAINS.set(packed, number);
  return number;
}

/** Draw 0 is the value. @param {Float64Array} number @param {number} draw */
function drawn(number, draw) {
  return number[0] + (draw ? number[draw] : 0);
}

/** The time's share of the point's cost. @param {Model} model @param {Timing} timing */
function weightOf(model, { ownNs, measuredNs, copies, class: index }) {
  if (model.imported) return 1 / (copies ?? Infinity);
  return (model.is_work ? ownNs : measuredNs) * model.weights[index];
}

/** @param {Model} model @param {Timing} timing */
function criticalityOf(model, timing) {
  return (model.criticalities[timing.class] || [null])[0];
}

/** Where changes overlap, the largest counts. @param {{rows: Timing[], percent: number}[]} changes */
function speedupsOf(changes) {
  /** @type {Map<Timing, number>} */
  const speedups = new Map();
  for (const { rows, percent: amount } of changes)
    for (const row of rows)
      if (row.class >= 0 && amount > 100 * (speedups.get(row) ?? 0))
        speedups.set(row, amount / 100);
  return speedups;
}

/** @param {Model} model @param {Map<Timing, number>} speedups */
function gather(model, speedups) {
  /** @type {Map<number, number>} the percent of the cost that is taken from each class */
  const parts = new Map();
  let [variance, fastest] = [0, 0];
  for (const [row, speedup] of speedups) {
    const removed = 100 * speedup * weightOf(model, row);
    parts.set(row.class, (parts.get(row.class) ?? 0) + removed);
    variance += (removed * (criticalityOf(model, row) ?? 0)) ** 2 / Math.max(row.samples, 1);
    fastest = Math.max(fastest, speedup);
  }
  return { parts: [...parts], variance, fastest };
}

/** @param {Model} model @param {[number, number][]} parts */
function straightGain(model, parts) {
  const sum = new Float64Array(DRAWS + 1);
  for (const [index, removed] of parts) {
    const criticality = uncertain(model.criticalities[index]);
    for (let draw = 0; draw <= DRAWS; draw++) sum[draw] += removed * criticality[draw];
  }
  return sum;
}

/** The most that a straight gain within the limit's code comes to. @param {Limit} limit @param {number} straight @param {number} draw */
function limitCap({ bends, onward }, straight, draw) {
  let index = 0;
  while (index + 2 < bends.length && bends[index + 1][0][0] < straight) index++;
  const [from, gained] = bends[index].map(uncertain);
  const [to, reached] = bends[Math.min(index + 1, bends.length - 1)].map(uncertain);
  const between = to[0] > from[0] ? (reached[0] - gained[0]) / (to[0] - from[0]) : 0;
  const slope =
    bends.length === 1 && straight > from[0]
      ? drawn(uncertain(onward), draw)
      : Math.max(0, Math.min(between, 1, gained[0] / from[0]));
  return drawn(gained, draw) + slope * (straight - drawn(from, draw));
}

/** Takes off what the tightest limit holds back, and returns it. @param {Model} model @param {[number, number][]} parts @param {Float64Array} gain */
function applyLimits(model, parts, gain) {
  const losses = new Float64Array(DRAWS + 1);
  let tightest;
  for (const limit of model.limits) {
    const within = straightGain(
      model,
      parts.filter(([index]) => limit.roles[index] === "w"),
    );
    const slack = parts.reduce(
      (sum, [index, removed]) => sum + (limit.roles[index] === "s" ? removed / 100 : 0),
      0,
    );
    if (within[0] <= limitCap(limit, within[0], 0) / 2) continue;
    for (let draw = 0; draw <= DRAWS; draw++) {
      const straight = drawn(within, draw);
      const loss = straight - Math.max(limitCap(limit, straight, draw), 0) - limit.relief * slack;
      if (!draw && loss > losses[0]) tightest = limit;
      losses[draw] = Math.max(losses[draw], loss);
    }
  }
  for (let draw = 0; draw <= DRAWS; draw++) gain[draw] -= losses[draw] - (draw ? losses[0] : 0);
  return tightest;
}

/** Adds the error of counting samples, if there are any. @param {Float64Array} gain @param {number} samples @param {number} most */
function estimateOf([value, ...errors], samples, most) {
  const margin = (NORMAL_95 * Math.hypot(...errors)) / Math.sqrt(DRAWS);
  const shift = NORMAL_95 ** 2 / 2;
  const spread = NORMAL_95 * Math.sqrt(samples + shift / 2);
  const [below, above] = [-shift, shift].map((side) =>
    samples > 0 ? (Math.abs(value) * (spread + (value < 0 ? -side : side))) / samples : 0,
  );
  return {
    value: Math.min(value, most),
    low: Math.min(value - Math.hypot(margin, below), most - margin),
    high: Math.min(value + Math.hypot(margin, above), most),
  };
}

/** @param {Model} model @param {{rows: Timing[], percent: number}[]} changes */
export function predictChanges(model, changes) {
  const speedups = speedupsOf(changes);
  const { parts, variance, fastest } = gather(model, speedups);
  const gain = straightGain(model, parts);
  const elsewhere = Math.max(1e-6, 1 - Math.max(0, gain[0] / (100 * fastest)));
  const samples = model.imported || variance <= 0 ? 0 : gain[0] ** 2 / variance / elsewhere;
  const limit = applyLimits(model, parts, gain);
  const most = model.is_throughput && !model.imported ? 100 * fastest : 100;
  return { ...estimateOf(gain, limit ? 0 : samples, most), limit, speedups };
}

/** @template T @param {[T, number][]} parts the one with the largest sum above 0 */
function heaviestOf(parts) {
  /** @type {Map<T, number>} */
  const sums = new Map();
  for (const [key, part] of parts) if (key) sums.set(key, (sums.get(key) ?? 0) + part);
  return [...sums].filter(([, sum]) => sum > 0).sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** The innermost function on the row's stack that has a figure. @param {View} view @param {Row} row */
function innermostFunction({ figures }, row) {
  for (let /** @type {Call | undefined} */ call = row.call; call; call = call.caller) {
    const subject = SUBJECT_OF_KEY.get(`${call.frame.name}()${call.frame.file?.label ?? ""}`);
    if (subject && figures.has(subject)) return subject;
  }
  return undefined;
}

/** What sets the pace afterwards. @param {View} view @param {Model} model @param {ReturnType<typeof predictChanges>} result */
export function nextBottleneck(view, model, { limit, speedups }) {
  /** @param {Row} row */
  const pace = (row) =>
    weightOf(model, row) *
    (1 - (speedups.get(row) ?? 0)) *
    (limit ? Number(limit.roles[row.class] === "s") : (criticalityOf(model, row) ?? 0));
  const rows = model.grouped ? ROWS.filter((row) => row.class >= 0) : [];
  const thread = heaviestOf(rows.map((row) => [row.thread, pace(row)]));
  if (!thread) return limit ? "The gain stops short: other code takes over." : "";
  const name = heaviestOf(
    rows
      .filter((row) => row.thread === thread)
      .map((row) => [(row.call.owner?.frame ?? innermostFunction(view, row))?.name, pace(row)]),
  );
  const where = `${name ? `${briefName(name)} in ` : ""}the thread “${briefName(thread.name)}”`;
  return `${limit ? "The gain stops short. " : ""}The next bottleneck is ${where}.`;
}

/**
 * Gives the percent saved for each nanosecond of a row, with no limit; null if that is unknown.
 * Without a model of every stack, a row goes by its line's figure, or its innermost function's.
 * @param {View} view
 * @returns {(row: Row) => number | null}
 */
export function slopesOf(view) {
  const { outcome, figures } = view;
  const model = outcome?.model;
  const total = ROWS.reduce((sum, row) => sum + (row.state === "wait" ? 0 : row.ns), 0);
  return (row) => {
    if (!model || row.state === "wait" || !row.ns) return null;
    const criticality = criticalityOf(model, row);
    if (row.class >= 0)
      return criticality === null ? null : (100 * criticality * weightOf(model, row)) / row.ns;
    const frame = row.call.owner?.frame;
    const subject =
      outcome.ranks === "function"
        ? innermostFunction(view, row)
        : frame && subjectOfLine(frame.file, frame.line);
    const figure = subject && figures.get(subject);
    return figure?.subject.share ? (200 * figure.value) / (total * figure.subject.share) : null;
  };
}
