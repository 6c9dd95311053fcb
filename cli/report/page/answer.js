// The first screen: the answer, how far to trust it, and the best lines.
import { lineCard } from "./card.js";
import { shareChart } from "./charts.js";
import { html, panel, plainTable } from "./dom.js";
import { count, duration, percent, tone } from "./format.js";

const BEST_LINES = 3;
const HOT_LINES = 8;
const SMALLEST_SHARE = 0.05; // less would read as 0.0%

/** The first sentence stands out. @param {string} summary */
function headline(summary) {
  const [first, ...rest] = summary.split(/(?<=\.)(?= [A-Z])/);
  return html("h1", {}, first, html("span", {}, rest));
}

/** @param {View} view */
function quality({ page: { report }, point }) {
  const { overhead, wall_ns: wall, dropped_samples: dropped } = report;
  const baseline = point?.kind === "throughput" ? "per visit" : `${point?.metric} latency`;
  const facts = [
    wall > 0 && [duration(wall), "profiled"],
    [count(report.samples), "samples"],
    overhead && [count(dropped), "dropped"],
    point && [count(point.experiments), "experiments"],
    point && [count(point.visits), "visits"],
    point?.baseline_ns && [duration(point.baseline_ns), baseline],
    overhead && [percent(overhead.experiments), "of the run added by experiments"],
    overhead && [percent(overhead.sampling), "of a core for sampling"],
  ];
  return html(
    "ul",
    { class: "quality", "aria-label": "Data quality" },
    facts.map((fact) => (fact ? html("li", {}, html("b", {}, fact[0]), ` ${fact[1]}`) : null)),
  );
}

/** @param {View} view */
function hottest(view) {
  const visible = view.page.report.hottest.filter((hot) => hot.share >= SMALLEST_SHARE);
  const rows = visible.slice(0, HOT_LINES).map((hot) => {
    const line = view.linesByLocation.get(hot.location ?? "");
    return [
      html("code", { title: `${hot.location ?? hot.label}\n${hot.source}` }, hot.label),
      html("code", { class: "muted", title: hot.function }, hot.location && hot.function),
      percent(hot.share),
      line
        ? html(
            "b",
            { class: `toned ${tone(line)}`, title: line.verdict },
            percent(line.impact.program_speedup),
          )
        : html("span", { class: "muted" }, "untested"),
    ];
  });
  if (!rows.length) return null;
  return panel(
    "Where the time goes",
    plainTable(["Line", "Function", "Share", "If halved"], 2, rows),
  );
}

/** @param {View} view @param {Point} point */
function shares(view, point) {
  return panel(
    "Hot is not the same as important",
    shareChart(point, (line) => view.open("lines", line)),
    html(
      "p",
      { class: "muted note" },
      "Lines low on the right take time but do not matter. " +
        "The dashes show what share of time alone would predict.",
    ),
  );
}

/** @param {View} view */
export function answerTab(view) {
  const { report } = view.page;
  const point = view.point?.lines.length ? view.point : null;
  return [
    headline(view.point?.summary ?? report.summary),
    point?.advice && html("p", { class: "advice" }, point.advice),
    quality(view),
    ...view.warnings.map((warning) => html("p", { class: "warning" }, warning)),
    point &&
      html(
        "div",
        { class: "cards" },
        point.lines.slice(0, BEST_LINES).map((line) => lineCard(view, point, line)),
      ),
    html("div", { class: point ? "split" : false }, point && shares(view, point), hottest(view)),
  ];
}
