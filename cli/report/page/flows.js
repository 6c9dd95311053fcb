// The steps that flows take, and the slowest flows step by step.
import { PAGE } from "./data.js";
import { html, panel, plainTable } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { sourceAddress } from "./links.js";

const LINES_PER_STEP = 3;

/** @param {number | null} ns */
function knownDuration(ns) {
  return ns === null ? "too few" : duration(ns);
}

/**
 * A wait and then a run, on a track. All three are percent of its width.
 * @param {number} start
 * @param {number} waiting
 * @param {number} running
 */
function waitAndRun(start, waiting, running) {
  return html(
    "div",
    { class: "track" },
    html("i", { class: "waiting", style: `margin-left:${start}%;width:${waiting}%` }),
    html("i", { class: "running", style: `width:${running}%` }),
  );
}

/** @param {FlowStep} step */
function stepRow(step) {
  const bar = waitAndRun(0, step.waiting_share, step.running_share);
  bar.title = `waiting ${percent(step.waiting_share)}, running ${percent(step.running_share)}`;
  const next = step.next.map((to) => html("div", {}, `${to.step ?? "(end)"} ${percent(to.share)}`));
  const lines = step.lines.slice(0, LINES_PER_STEP).map(({ location, function: name, share }) => {
    const [, path, line] = /^(.*):(\d+)$/.exec(location ?? "") ?? [];
    const file = PAGE.files.find((each) => each.path === path);
    const text = file ? `${file.label}:${line}` : name || "[out of scope]";
    const link = { href: file && sourceAddress(file, Number(line)), title: name };
    return html("code", { class: "clipped" }, `${percent(share)} `, html("a", link, text));
  });
  return [
    html("b", {}, step.name),
    bar,
    ...[step.waiting.mean_ns, step.running.mean_ns, step.waiting.p99_ns, step.running.p99_ns].map(
      knownDuration,
    ),
    count(step.count),
    html("div", {}, next),
    html("div", {}, lines),
  ];
}

/** @param {SlowFlow} flow @param {number} rank */
function slowFlow(flow, rank) {
  const scale = 100 / Math.max(1, flow.latency_ns);
  const rows = flow.steps.map(({ name, start_ns: start, waiting_ns: wait, running_ns: run }) => [
    name,
    waitAndRun((start - wait) * scale, wait * scale, run * scale),
    duration(wait),
    duration(run),
  ]);
  return html(
    "details",
    { open: rank === 0 && "" },
    html(
      "summary",
      {},
      `${duration(flow.latency_ns)}: ${flow.steps.map((s) => s.name).join(" → ")}`,
    ),
    plainTable(["Step", "Timeline", "Waited", "Ran"], 2, rows),
    flow.omitted_steps > 0 && html("p", { class: "muted" }, `${flow.omitted_steps} more steps`),
  );
}

/** @param {Flow} flow */
function flowPanel(flow) {
  const facts = /** @type {const} */ (["mean", "p50", "p90", "p99"]).map((metric) =>
    html("li", {}, `${metric} `, html("b", {}, knownDuration(flow.latency[`${metric}_ns`]))),
  );
  const times = ["Wait, mean", "Run, mean", "Wait, p99", "Run, p99"];
  const headings = ["Step", "Share of time", ...times, "Count", "Followed by", "Sampled lines"];
  return panel(
    flow.name,
    html(
      "ul",
      { class: "quality" },
      html("li", {}, html("b", {}, count(flow.ends)), " ended"),
      facts,
    ),
    html(
      "p",
      { class: "muted note" },
      "These are of every flow in the run, those that experiments sped up or held up included.",
    ),
    plainTable(headings, 2, flow.steps.map(stepRow)),
    flow.slowest.length > 0 && html("h4", {}, "The slowest"),
    flow.slowest.map(slowFlow),
  );
}

export function flowsTab() {
  const { flows } = PAGE;
  const keys = ["waiting", "running"].map((name) => html("li", { class: name }, name));
  return [
    html("ul", { class: "legend muted" }, keys),
    ...flows.warnings.map((warning) => html("p", { class: "warning" }, warning)),
    html("div", { class: "flows" }, flows.flows.map(flowPanel)),
  ];
}
