// Reads the embedded data, and switches between points, tabs and themes.
import { answerTab } from "./answer.js";
import { sharedAxis } from "./charts.js";
import { byId, chooser, html, refill } from "./dom.js";
import { flameTab } from "./flame.js";
import { flowsTab } from "./flows.js";
import { linesTab } from "./lines.js";
import { sourceTab } from "./source.js";

/** @type {Page} */
const PAGE = JSON.parse(byId("data").textContent ?? "");

/** Each point, and each flow once more for every other metric. */
const OUTCOMES = [PAGE.report, ...PAGE.other_metrics].flatMap(({ points, warnings }) =>
  points.map((point) => ({ point, warnings })),
);

const TABS = [
  { id: "answer", title: "Answer", build: answerTab, present: true },
  {
    id: "lines",
    title: "Lines",
    build: linesTab,
    present: OUTCOMES.some(({ point }) => point.lines.length),
  },
  { id: "flame", title: "Flame graph", build: flameTab, present: PAGE.flame.nodes.length > 1 },
  { id: "source", title: "Source", build: sourceTab, present: PAGE.files.length > 0 },
  { id: "flows", title: "Flows", build: flowsTab, present: PAGE.flows.flows.length > 0 },
].filter((tab) => tab.present);

let chosenOutcome = 0;

/** @param {Line} [line] the line to bring into view */
function showTab(line) {
  const tab = TABS.find(({ id }) => `#${id}` === location.hash) ?? TABS[0];
  const { point, warnings } = OUTCOMES[chosenOutcome] ?? { warnings: PAGE.report.warnings };
  const lines = point?.lines.filter(({ kind }) => kind === "line") ?? [];
  /** @type {View} */
  const view = {
    page: PAGE,
    point,
    warnings,
    line,
    linesByLocation: new Map(lines.map((each) => [each.location, each])),
    axis: sharedAxis(point?.lines ?? []),
    open: openTab,
    whenShown: (action) => queueMicrotask(action),
  };
  for (const link of byId("tabs").children)
    link.setAttribute(
      "aria-current",
      link.getAttribute("href") === `#${tab.id}` ? "page" : "false",
    );
  refill(byId("content"), tab.build(view));
  scrollTo(0, 0);
}

/** @param {string} id @param {Line} [line] */
function openTab(id, line) {
  if (!TABS.some((tab) => tab.id === id)) return;
  history.pushState(null, "", `#${id}`);
  showTab(line);
}

function toggleTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.type === "search"))
      /** @type {HTMLElement | null} */ (document.querySelector('main [tabindex="0"]'))?.focus();
    return;
  }
  const tab = TABS[Number(event.key) - 1];
  if (tab) openTab(tab.id);
  else if (event.key === "t") toggleTheme();
  else if (event.key === "/") document.querySelector("input")?.focus();
  else return;
  event.preventDefault();
}

function pointChooser() {
  const names = OUTCOMES.map(
    ({ point }) =>
      `${point.name} (${point.kind === "throughput" ? point.kind : `${point.metric} latency`})`,
  );
  return chooser("Point", names, 0, (index) => {
    chosenOutcome = index;
    showTab();
  });
}

function start() {
  const command = PAGE.report.command.join(" ");
  if (command) document.title = `${command} · causal`;
  byId("command").textContent = byId("command").title = command;
  refill(
    byId("tabs"),
    TABS.map(({ id, title }, i) => html("a", { href: `#${id}`, title: `Key: ${i + 1}` }, title)),
  );
  refill(byId("point"), OUTCOMES.length > 0 && pointChooser());
  if (matchMedia("(prefers-color-scheme: dark)").matches) toggleTheme();
  byId("theme").addEventListener("click", toggleTheme);
  addEventListener("keydown", onShortcut);
  addEventListener("hashchange", () => showTab());
  showTab();
}

start();
