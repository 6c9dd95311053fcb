// The first screen: the answer, why it is so, how far to trust it, and the best code to work on.
import { figureCard } from "./card.js";
import { shareChart } from "./charts.js";
import { PAGE, SUBJECTS, figuresOfKind } from "./data.js";
import { html, panel, plainTable } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { gainOf, nameCode, subjectLink } from "./links.js";

const BEST_CARDS = 3;
const TABLE_ROWS = 8;
const SMALLEST_SHARE = 0.05; // less would read as 0.0%
const SHARE_NOTE = "Share is of all time on the CPU or asleep.";

/** The first sentence stands out. @param {string} summary */
function headline(summary) {
  const [first, ...rest] = summary.split(/(?<=\.)(?= [A-Z])/);
  return html("h1", {}, first, html("span", {}, rest));
}

/** Messages put commands between backticks. @param {string} text */
function withCommands(text) {
  return text.split(/`(causal [^`]*)`/).map((part, i) => (i % 2 ? html("code", {}, part) : part));
}

/** @param {View} view */
function quality({ outcome }) {
  const { overhead, wall_ns: wall, dropped_samples: dropped } = PAGE;
  const baseline =
    outcome?.kind === "throughput"
      ? "per visit"
      : `${outcome?.metric} latency with no experiment running`;
  const facts = [
    wall > 0 && [duration(wall), `in ${PAGE.runs}`],
    [count(PAGE.samples), "samples"],
    overhead && [count(dropped), "dropped"],
    outcome && [count(outcome.experiments), "experiments"],
    outcome?.visits && [count(outcome.visits), "visits"],
    outcome?.baseline_ns && [duration(outcome.baseline_ns), baseline],
    overhead?.total !== undefined && [percent(overhead.total), "slower for being profiled"],
    overhead && [percent(overhead.experiments), "of the run added by experiments"],
    overhead && [percent(overhead.sampling), "of a core for sampling"],
  ];
  return html(
    "ul",
    { class: "quality", "aria-label": "Data quality" },
    facts.map((fact) => (fact ? html("li", {}, html("b", {}, fact[0]), ` ${fact[1]}`) : null)),
  );
}

/** @param {View} view @param {string} title @param {string} heading @param {Subject[]} subjects */
function subjectPanel(view, title, heading, subjects) {
  // Where functions were tested, no line has a figure of its own.
  const hasGains =
    view.figures.size > 0 && (view.outcome?.ranks === "line" || subjects[0]?.kind !== "line");
  const rows = subjects
    .slice(0, TABLE_ROWS)
    .map((subject) => [
      html(
        "div",
        {},
        subjectLink(view, subject),
        subject.label !== subject.name && html("div", { class: "muted" }, nameCode(subject.name)),
      ),
      percent(subject.share),
      hasGains && gainOf(view, subject),
    ]);
  if (!rows.length) return null;
  const headings = [heading, "Share", hasGains ? "If halved" : ""];
  return panel(
    title,
    plainTable(headings, 1, rows, "named"),
    html("p", { class: "muted note" }, SHARE_NOTE),
  );
}

/** @param {View} view */
function hottest(view) {
  const hot = SUBJECTS.slice(0, PAGE.hot_subjects).filter(({ share }) => share >= SMALLEST_SHARE);
  return subjectPanel(
    view,
    "Where the time goes",
    hot[0]?.kind === "line" ? "Line" : "Function",
    hot,
  );
}

/** @param {View} view @param {string} kind @param {string} title @param {string} heading */
function best(view, kind, title, heading) {
  const figures = figuresOfKind(view, kind).filter(({ folded, value }) => !folded && value > 0);
  return subjectPanel(
    view,
    title,
    heading,
    figures.map(({ subject }) => subject),
  );
}

/** @param {View} view @param {Outcome} outcome */
function shares(view, outcome) {
  return panel(
    "Hot is not the same as important",
    shareChart(outcome, view.ranked),
    html(
      "p",
      { class: "muted note" },
      "Code low on the right takes time but does not matter. The dashes show what share of time alone would predict.",
    ),
  );
}

/** @param {View} view */
export function answerTab(view) {
  const outcome = view.ranked.length ? view.outcome : undefined;
  const warnings = (view.outcome ?? PAGE).warnings.map((index) => PAGE.warning_texts[index]);
  return [
    headline((view.outcome ?? PAGE).summary),
    outcome?.advice && html("p", { class: "advice" }, outcome.advice),
    outcome &&
      outcome.reasons.length > 0 &&
      html(
        "ul",
        { class: "reasons", "aria-label": "Why" },
        outcome.reasons.map((reason) => html("li", {}, reason)),
      ),
    quality(view),
    ...warnings.map((warning) => html("p", { class: "warning" }, withCommands(warning))),
    outcome &&
      html(
        "div",
        { class: "cards" },
        view.ranked.slice(0, BEST_CARDS).map((figure) => figureCard(view, outcome, figure)),
      ),
    outcome &&
      html(
        "div",
        { class: "halves" },
        best(view, "function", "Functions to work on", "Function, with its callees"),
        best(view, "range", "Loops, and other lines to work on together", "Lines"),
      ),
    html(
      "div",
      { class: outcome ? "split" : false },
      outcome && shares(view, outcome),
      hottest(view),
    ),
  ];
}
