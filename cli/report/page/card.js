// All that is known of one line: its sentence, curve, source and callers.
import { curveChart } from "./charts.js";
import { html } from "./dom.js";
import { counted, interval, percent, tone } from "./format.js";

const CONTEXT_LINES = 2;

/** @param {Line} line */
export function verdictBadge(line) {
  return html("span", { class: `badge ${tone(line)}` }, line.verdict);
}

/**
 * The line among its neighbours, or alone if its file is gone or has changed.
 * @param {View} view
 * @param {Line} line
 */
function excerpt(view, line) {
  const file = view.page.files.find((candidate) => candidate.path === line.file);
  const text = line.line ? file?.text : undefined;
  const first = text ? Math.max(1, line.line - CONTEXT_LINES) : line.line;
  const rows = text ? text.slice(first - 1, line.line + CONTEXT_LINES) : [line.source];
  const indents = rows.filter((row) => row.trim()).map((row) => row.search(/\S/));
  if (!indents.length) return null;
  return html(
    "div",
    { class: "excerpt" },
    rows.map((row, i) =>
      html(
        "div",
        { class: first + i === line.line && "here" },
        html("span", { class: "number" }, String(first + i)),
        row.slice(Math.min(...indents)),
      ),
    ),
  );
}

/** @param {View} view @param {Line} line */
function sourceLink(view, line) {
  return html("button", { class: "link", click: () => view.open("source", line) }, line.label);
}

/** @param {CallerChain} chain */
function callerChain({ share, frames }) {
  return html(
    "li",
    {},
    html("span", { class: "muted figure" }, `${Math.round(share)}%`),
    html(
      "code",
      { title: frames.map((frame) => `${frame.function} ${frame.location}`).join("\n") },
      frames.map((frame) => frame.function || frame.location).join(" ← "),
    ),
  );
}

/**
 * @param {View} view
 * @param {Point} point
 * @param {Line} line
 */
export function lineCard(view, point, line) {
  const hasSource = view.page.files.some((file) => file.path === line.file);
  const chains = line.callers;
  return html(
    "article",
    { class: `panel card ${tone(line)}` },
    html(
      "header",
      {},
      html(
        "div",
        {},
        html("h3", { title: line.location }, hasSource ? sourceLink(view, line) : line.label),
        html("code", { class: "muted clipped", title: line.function }, line.function),
      ),
      html(
        "div",
        { class: "figure" },
        html("div", { class: "gain" }, percent(line.impact.program_speedup)),
        html("div", { class: "muted note" }, `saved (${interval(line.impact)})`),
      ),
    ),
    html("p", {}, line.summary),
    line.doubts.map((doubt) => html("p", { class: "warning" }, doubt.text)),
    curveChart(point, line, view.axis),
    excerpt(view, line),
    chains.length > 0 && [
      html("h4", {}, "Called from"),
      html("ul", { class: "callers" }, chains.map(callerChain)),
    ],
    html(
      "footer",
      {},
      verdictBadge(line),
      html(
        "span",
        { class: "muted" },
        `${percent(line.share)} of time · ${counted(line.experiments, "experiment")}`,
      ),
    ),
  );
}
