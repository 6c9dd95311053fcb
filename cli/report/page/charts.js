// Speedup curves, and the chart of share against gain.
import { svg } from "./dom.js";
import { interval, percent, saving, tone } from "./format.js";

/** @typedef {{low: number, high: number, step: number}} Axis */

const CHART_MARGIN = { left: 44, right: 18, top: 24, bottom: 38 };
const MOST_DOTS = 400;
const MOST_DOT_LABELS = 10;

/**
 * An axis with round ends that covers zero and all the values.
 * @param {number[]} values
 * @returns {Axis}
 */
function axisFor(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 1);
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return {
    low: Math.max(low - step / 5, Math.floor(low / step) * step),
    high: Math.ceil(high / step) * step,
    step,
  };
}

/** @param {Axis} axis */
function ticksOf({ low, high, step }) {
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high + step / 100; i++)
    ticks.push(Number((i * step).toPrecision(6)));
  return ticks;
}

/**
 * An empty chart, and the functions that place values in it. They keep to the axes.
 * @param {number} width
 * @param {number} height
 * @param {Axis & {title: string}} across
 * @param {Axis & {title: string}} up
 */
function emptyChart(width, height, across, up) {
  const { left, top } = CHART_MARGIN;
  const right = width - CHART_MARGIN.right;
  const bottom = height - CHART_MARGIN.bottom;
  /** @param {Axis} axis @param {number} from @param {number} to */
  const scale = (axis, from, to) => (/** @type {number} */ value) =>
    from + (to - from) * Math.min(1, Math.max(0, (value - axis.low) / (axis.high - axis.low)));
  const x = scale(across, left, right);
  const y = scale(up, bottom, top);
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img" },
    ticksOf(up).flatMap((tick) => [
      svg("line", { class: tick ? "grid" : "zero", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { class: "end", x: left - 7, y: y(tick) + 4 }, `${tick}%`),
    ]),
    ticksOf(across).map((tick) =>
      svg("text", { class: "middle", x: x(tick), y: bottom + 17 }, `${tick}%`),
    ),
    svg("text", { class: "middle", x: (left + right) / 2, y: height - 4 }, across.title),
    svg("text", { x: 2, y: 11 }, up.title),
  );
  return { chart, x, y, right };
}

/**
 * The upright axis that all the curves of a point share. The wide bands of unsure lines would
 * flatten the rest, so they are cut off instead.
 * @param {Line[]} lines
 */
export function sharedAxis(lines) {
  const sure = lines.filter((line) => tone(line) !== "unsure");
  const entries = (sure.length ? sure : lines).flatMap((line) => line.curve);
  const ends = entries.flatMap((entry) => [entry.low, entry.high]);
  const impacts = lines.map((line) => line.impact.program_speedup);
  return axisFor([...ends, ...impacts].map((value) => Math.min(100, Math.max(-100, value))));
}

/**
 * @param {Point} point
 * @param {Line} line
 * @param {Axis} axis
 */
export function curveChart(point, line, axis) {
  const across = { low: 0, high: 100, step: 25, title: "share of the line's time removed" };
  const { chart, x, y } = emptyChart(360, 190, across, { ...axis, title: saving(point) });
  /** @param {keyof Estimate} field */
  const path = (field) => line.curve.map((entry) => `${x(entry.line_speedup)},${y(entry[field])}`);
  chart.classList.add("curve", tone(line));
  chart.setAttribute("aria-label", `Speedup curve of ${line.label}`);
  chart.append(
    svg("polygon", {
      class: "band",
      points: [...path("high"), ...path("low").reverse()].join(" "),
    }),
    svg("polyline", { class: "trend", points: path("program_speedup").join(" ") }),
  );
  for (const entry of line.curve) {
    const tip = `${entry.line_speedup}% removed: ${percent(entry.program_speedup)} (${interval(entry)})`;
    const place = { cx: x(entry.line_speedup), cy: y(entry.program_speedup) };
    chart.append(svg("circle", { class: "dot", r: 3.2, ...place }, svg("title", {}, tip)));
  }
  return chart;
}

/** @param {Line} line */
function prominence(line) {
  return Math.max(line.share / 2, Math.abs(line.impact.program_speedup));
}

/**
 * Names the dots, the most prominent first, where there is room.
 * @param {{line: Line, cx: number, cy: number}[]} dots
 * @param {number} right the edge of the chart
 */
function dotLabels(dots, right) {
  const taken = dots.map(({ cx, cy }) => ({ from: cx - 5, to: cx + 5, y: cy }));
  return dots.slice(0, MOST_DOT_LABELS).flatMap(({ line, cx, cy }) => {
    const width = line.label.length * 6.8;
    const places = [-9, 10].flatMap((dy) =>
      [cx + 8, cx - 8 - width].map((from) => ({ from, to: from + width, y: cy + dy })),
    );
    const place = places.find(
      (p) =>
        p.from > CHART_MARGIN.left &&
        p.to < right &&
        !taken.some((t) => t.from < p.to && p.from < t.to && Math.abs(t.y - p.y) < 13),
    );
    if (!place) return [];
    taken.push(place);
    return [svg("text", { class: "name", x: place.from, y: place.y + 4 }, line.label)];
  });
}

/**
 * Share of time against predicted gain: hot lines that do not matter lie low on the right.
 * @param {Point} point
 * @param {(line: Line) => void} onChoose
 */
export function shareChart(point, onChoose) {
  const lines = [...point.lines].sort((a, b) => prominence(b) - prominence(a)).slice(0, MOST_DOTS);
  const across = axisFor(lines.map((line) => line.share * 1.05));
  const up = axisFor(
    lines.flatMap((line) =>
      tone(line) === "unsure" ? [line.impact.program_speedup] : [line.impact.low, line.impact.high],
    ),
  );
  const { chart, x, y, right } = emptyChart(
    720,
    300,
    { ...across, title: "share of sampled time" },
    { ...up, title: `${saving(point)} if halved` },
  );
  const reach = Math.min(across.high, up.high * 2);
  chart.classList.add("shares");
  chart.setAttribute("aria-label", "Share of time against predicted gain");
  chart.append(svg("line", { class: "guide", x1: x(0), y1: y(0), x2: x(reach), y2: y(reach / 2) }));
  const dots = lines.map((line) => ({
    line,
    cx: x(line.share),
    cy: y(line.impact.program_speedup),
  }));
  for (const { line, cx, cy } of [...dots].reverse())
    chart.append(
      svg(
        "g",
        { class: `mark ${tone(line)}`, click: () => onChoose(line) },
        svg("title", {}, line.summary),
        svg("line", {
          class: "whisker",
          x1: cx,
          x2: cx,
          y1: y(line.impact.low),
          y2: y(line.impact.high),
        }),
        svg("circle", { class: "dot", cx, cy, r: 5 }),
      ),
    );
  chart.append(...dotLabels(dots, right));
  return chart;
}
