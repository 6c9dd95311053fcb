// Speedup curves, and the chart of share against gain.
import { svg } from "./dom.js";
import { briefName, gainText, interval, saved, saving, tone } from "./format.js";
import { linesAddress } from "./links.js";
import { predictChanges } from "./model.js";
import { timingsOf } from "./tree.js";

const CHART_MARGIN = { left: 44, right: 18, top: 24, bottom: 38 };
const MOST_DOTS = 200;
const MOST_DOT_LABELS = 10;

/**
 * An axis with round ends that covers zero and all the values.
 * @param {number[]} values
 * @returns {Axis}
 */
function axisFor(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0.01);
  const rough = (high - low) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return {
    low: Math.max(low - step / 5, Math.floor(low / step) * step),
    high: Math.ceil(high / step) * step,
    step,
  };
}

/** One wild figure must not flatten all the others. @param {number} percent */
function withinWhole(percent) {
  return Math.min(100, Math.max(-100, percent));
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
 * @param {Figure[]} figures
 */
export function sharedAxis(figures) {
  const sure = figures.filter((figure) => tone(figure) !== "unsure");
  const ends = (sure.length ? sure : figures).flatMap(({ curve }) =>
    curve.flatMap((entry) => entry.slice(2)),
  );
  const doubled = figures.map(({ value }) => 2 * value);
  return axisFor([...ends, ...doubled].map(withinWhole));
}

/**
 * An arrowhead at each end of an interval that the axis cuts off.
 * @param {Axis} axis
 * @param {number} x
 * @param {(value: number) => number} y
 * @param {number[]} ends
 */
function cutMarks(axis, x, y, ends) {
  return ends
    .filter((end) => end < axis.low || end > axis.high)
    .map((end) => {
      const tip = y(end) + (end > axis.high ? -7 : 7);
      const points = `${x - 4},${y(end)} ${x + 4},${y(end)} ${x},${tip}`;
      return svg("polygon", { class: "cut", points }, svg("title", {}, `goes on to ${saved(end)}`));
    });
}

/**
 * The dots and their band are the figures. The line is what the what-if view would say.
 * @param {Outcome} outcome
 * @param {Figure} figure
 * @param {Axis} shared
 */
export function curveChart(outcome, figure, shared) {
  const { subject, curve } = figure;
  const model = outcome.model?.grouped && outcome.model;
  const rows = model ? timingsOf(subject) : [];
  const trend = model
    ? Array.from({ length: 21 }, (_, i) => [
        5 * i,
        predictChanges(model, [{ rows, percent: 5 * i }]).value,
      ])
    : curve;
  const axis =
    subject.kind === outcome.ranks
      ? shared
      : axisFor([figure.low, figure.high, ...trend.map((entry) => entry[1])]);
  const across = {
    low: 0,
    high: 100,
    step: 25,
    title: `share of the ${subject.kind}'s time removed`,
  };
  const { chart, x, y } = emptyChart(360, 170, across, { ...axis, title: saving(outcome) });
  /** @param {number[][]} entries @param {number} column */
  const path = (entries, column) => entries.map((entry) => `${x(entry[0])},${y(entry[column])}`);
  chart.classList.add("curve", tone(figure));
  chart.setAttribute("aria-label", `Speedup curve of ${subject.label}`);
  chart.append(
    svg("polygon", {
      class: "band",
      points: [...path(curve, 3), ...path(curve, 2).reverse()].join(" "),
    }),
    svg("polyline", { class: "trend", points: path(trend, 1).join(" ") }),
  );
  for (const [speedup, value, low, high] of curve) {
    const tip = `${speedup}% removed: ${saved(value)} (${interval({ value, low, high })})`;
    chart.append(
      svg("circle", { class: "dot", r: 3.2, cx: x(speedup), cy: y(value) }, svg("title", {}, tip)),
      ...cutMarks(axis, x(speedup), y, [low, high]),
    );
  }
  return chart;
}

/** @param {Figure} figure */
function prominence(figure) {
  return Math.max(figure.subject.share / 2, tone(figure) === "unsure" ? 0 : Math.abs(figure.value));
}

/**
 * Names the dots, the most prominent first, where there is room.
 * @param {{figure: Figure, cx: number, cy: number}[]} dots
 * @param {number} right the edge of the chart
 */
function dotLabels(dots, right) {
  const taken = dots.map(({ cx, cy }) => ({ from: cx - 5, to: cx + 5, y: cy }));
  return dots.slice(0, MOST_DOT_LABELS).flatMap(({ figure, cx, cy }) => {
    const label = briefName(figure.subject.label).split("::").slice(-2).join("::");
    const width = label.length * 6.8;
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
    return [svg("text", { class: "label", x: place.from, y: place.y + 4 }, label)];
  });
}

/**
 * Share of time against predicted gain: hot lines that do not matter lie low on the right.
 * @param {Outcome} outcome
 * @param {Figure[]} ranked
 */
export function shareChart(outcome, ranked) {
  const figures = [...ranked].sort((a, b) => prominence(b) - prominence(a)).slice(0, MOST_DOTS);
  const across = axisFor(figures.map(({ subject }) => subject.share * 1.05));
  const up = axisFor(
    figures
      .flatMap((each) => (tone(each) === "unsure" ? [each.value] : [each.low, each.high]))
      .map(withinWhole),
  );
  const { chart, x, y, right } = emptyChart(
    Math.min(720, Math.max(300, innerWidth - 60)),
    340,
    { ...across, title: "share of time on the CPU or asleep" },
    { ...up, title: `${saving(outcome)} if halved` },
  );
  const reach = Math.min(across.high, up.high * 2);
  chart.classList.add("shares");
  chart.setAttribute("aria-label", "Share of time against predicted gain");
  chart.append(svg("line", { class: "guide", x1: x(0), y1: y(0), x2: x(reach), y2: y(reach / 2) }));
  const dots = figures.map((figure) => ({
    figure,
    cx: x(figure.subject.share),
    cy: y(figure.value),
  }));
  for (const { figure, cx, cy } of [...dots].reverse())
    chart.append(
      svg(
        "a",
        { class: `mark ${tone(figure)}`, href: linesAddress(figure.subject), tabindex: -1 },
        svg("title", {}, `${figure.subject.label}: ${gainText(figure)} (${interval(figure)})`),
        svg("line", { class: "whisker", x1: cx, x2: cx, y1: y(figure.low), y2: y(figure.high) }),
        cutMarks(up, cx, y, [figure.low, figure.high]),
        svg("circle", { class: "dot", cx, cy, r: 5 }),
      ),
    );
  chart.append(...dotLabels(dots, right));
  return chart;
}
