// Builds the view that the address names, and switches between points, tabs and themes.
import { ADDRESS } from "./address.js";
import { answerTab } from "./answer.js";
import { sharedAxis } from "./charts.js";
import { PAGE, figuresOf, measureOf } from "./data.js";
import { byId, chooser, html, refill } from "./dom.js";
import { flameTab } from "./flame.js";
import { flowsTab } from "./flows.js";
import { linesTab } from "./lines.js";
import { sourceTab } from "./source.js";
import { threadsTab } from "./threads.js";
import { whatIfTab } from "./whatif.js";

const TABS = [
  { id: "answer", title: "Answer", build: answerTab, present: true },
  {
    id: "lines",
    title: "Lines",
    build: linesTab,
    present: PAGE.outcomes.some((each) => each.figures.length),
  },
  { id: "flame", title: "Flame graph", build: flameTab, present: PAGE.tree.rows.length > 0 },
  {
    id: "source",
    title: "Source",
    build: sourceTab,
    present: PAGE.files.some((file) => file.sampled),
  },
  {
    id: "whatif",
    title: "What if",
    build: whatIfTab,
    present: PAGE.outcomes.some((each) => each.model),
  },
  { id: "threads", title: "Threads", build: threadsTab, present: PAGE.threads.length > 0 },
  { id: "flows", title: "Flows", build: flowsTab, present: PAGE.flows.flows.length > 0 },
].filter((tab) => tab.present);

/** @returns {Outcome | undefined} */
function addressedOutcome() {
  const named = PAGE.outcomes.filter(({ name }) => [name, ""].includes(ADDRESS.get("point")));
  return (
    named.find((each) => measureOf(each) === ADDRESS.get("metric")) ?? named[0] ?? PAGE.outcomes[0]
  );
}

function drawTabs() {
  for (const [i, link] of [...byId("tabs").children].entries()) {
    link.setAttribute("href", ADDRESS.to(TABS[i].id));
    link.setAttribute("aria-current", TABS[i].id === ADDRESS.tab ? "page" : "false");
  }
}

/** Someone who steps through a list with the arrow keys must stay in it. */
function showView() {
  const tab = TABS.find(({ id }) => id === ADDRESS.tab) ?? TABS[0];
  const outcome = addressedOutcome();
  const figures = figuresOf(outcome);
  const ranked = [...figures.values()].filter(
    ({ subject, folded }) => subject.kind === outcome?.ranks && !folded,
  );
  const list = document.activeElement instanceof HTMLSelectElement && document.activeElement.name;
  /** @type {() => Element | null | undefined} */
  let findFocus = () => null;
  ADDRESS.tab = tab.id;
  drawTabs();
  const points = byId("point").querySelector("select");
  if (points && outcome) points.selectedIndex = PAGE.outcomes.indexOf(outcome);
  refill(
    byId("content"),
    tab.build({
      outcome,
      figures,
      ranked,
      axis: sharedAxis(ranked),
      focusOn: (find) => (findFocus = find),
    }),
  );
  scrollTo(0, 0);
  const target = findFocus();
  if (target && target.getBoundingClientRect().bottom > innerHeight * 0.8)
    target.scrollIntoView({ block: "center" });
  const focused = (list && document.querySelector(`select[name="${list}"]`)) || target;
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

function toggleTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.target.type !== "search")) return;
    event.target.blur();
    /** @type {HTMLElement | null} */ (
      document.querySelector('main [tabindex="0"], .offers button')
    )?.focus();
    return event.preventDefault();
  }
  const tab = TABS[Number(event.key) - 1];
  if (tab) ADDRESS.go(ADDRESS.to(tab.id));
  else if (event.key === "t") toggleTheme();
  else if (event.key === "/")
    /** @type {HTMLElement | null} */ (document.querySelector("[type=search]"))?.focus();
  else return;
  event.preventDefault();
}

/** @param {MouseEvent} event */
function onLinkClick(event) {
  const link = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  ADDRESS.go(link);
}

function pointChooser() {
  const names = PAGE.outcomes.map(
    (each) => `${each.name} (${measureOf(each)}${each.kind === "throughput" ? "" : " latency"})`,
  );
  return chooser("Point", names, 0, (index) => {
    const outcome = PAGE.outcomes[index];
    ADDRESS.go(ADDRESS.to(ADDRESS.tab, { point: outcome.name, metric: measureOf(outcome) }));
  });
}

function start() {
  const command = PAGE.command.join(" ");
  const brief = PAGE.command
    .map((word, i) => (i ? word : word.replace(/^\.*\/.*\//, "")))
    .join(" ");
  if (brief) document.title = `${brief} · causal`;
  byId("command").textContent = brief;
  byId("command").title = command;
  byId("last-tab").textContent = String(TABS.length);
  refill(
    byId("tabs"),
    TABS.map(({ title }, i) => html("a", { title: `Key: ${i + 1}` }, title)),
  );
  refill(byId("point"), PAGE.outcomes.length > 0 && pointChooser());
  if (matchMedia("(prefers-color-scheme: dark)").matches) toggleTheme();
  byId("theme").addEventListener("click", toggleTheme);
  addEventListener("keydown", onShortcut);
  addEventListener("click", onLinkClick);
  addEventListener("popstate", () => ADDRESS.read());
  history.scrollRestoration = "manual";
  ADDRESS.onMove = showView;
  ADDRESS.onAmend = drawTabs;
  ADDRESS.read();
}

start();
