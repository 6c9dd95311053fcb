// The kinds of thread: how each spends its time, what speeding it up gains, and who waits for whom.
import { PAGE, SUBJECT_OF_KEY } from "./data.js";
import { html, panel, plainTable, svg } from "./dom.js";
import { counted, duration } from "./format.js";
import { gainOf, nameCode, sourceAddress, subjectLink } from "./links.js";

const THREAD_HEIGHT = 76;
const ARROW_LANE = 16;

/** @param {Thread} thread */
function lifeOf({ cpu_ns: cpu, sleep_ns: sleep, wait_ns: wait }) {
  return Math.max(1, cpu + sleep + wait);
}

/** @param {View} view @param {Thread} thread */
function threadBar(view, thread) {
  // A kind that only waited has no figure, though it may share its name with one that has.
  const worked = thread.cpu_ns + thread.sleep_ns > 0;
  const subject = worked ? SUBJECT_OF_KEY.get(`thread:${thread.name}`) : undefined;
  const parts = Object.entries({
    running: thread.cpu_ns,
    asleep: thread.sleep_ns,
    waiting: thread.wait_ns,
  }).map(([name, ns]) => ({ name, share: (100 * ns) / lifeOf(thread) }));
  const words = parts
    .filter(({ share }) => share >= 0.5)
    .map(({ name, share }) => `${Math.round(share)}% ${name}`);
  return html(
    "div",
    { class: "thread", style: `height:${THREAD_HEIGHT}px` },
    html(
      "header",
      {},
      subject ? subjectLink(view, subject) : nameCode(thread.name),
      subject &&
        view.figures.has(subject) &&
        html("span", { class: "figure" }, gainOf(view, subject), " if halved"),
    ),
    html(
      "div",
      { class: "track" },
      parts.map(({ name, share }) => html("i", { class: name, style: `width:${share}%` })),
    ),
    html(
      "span",
      { class: "muted note clipped" },
      thread.count
        ? `${counted(thread.count, "thread")}: ${words.join(", ")}`
        : "No sample: it hardly ran.",
    ),
  );
}

/** An arrow from each kind that waits to the kind that it waits for. @param {(Wait & {awaited: number})[]} waits */
function waitArrows(waits) {
  const pairs = new Map(
    waits
      .filter((wait) => wait.awaited >= 0)
      .reverse()
      .map((wait) => [`${wait.waiter} ${wait.awaited}`, wait]),
  );
  const lanes = Math.min(pairs.size, 5);
  const right = ARROW_LANE * (lanes + 1);
  const arrows = [...pairs.values()].map((wait, i) => {
    const [from, to] = [wait.waiter * THREAD_HEIGHT + 38, wait.awaited * THREAD_HEIGHT + 16];
    const bend = ARROW_LANE * (i % lanes) + 3;
    const width = 1.2 + (3 * wait.ns) / lifeOf(PAGE.threads[wait.waiter]);
    return svg(
      "g",
      { class: wait.rival >= 0 ? "arrow" : "arrow inferred" },
      svg(
        "title",
        {},
        `${PAGE.threads[wait.waiter].name} waits for ${PAGE.threads[wait.awaited].name}`,
      ),
      svg("path", {
        d: `M${right - 3} ${from}H${bend}V${to}H${right - 10}`,
        "stroke-width": width,
      }),
      svg("polygon", {
        points: `${right - 2},${to} ${right - 12},${to - 6} ${right - 12},${to + 6}`,
      }),
    );
  });
  return svg(
    "svg",
    {
      width: right,
      height: PAGE.threads.length * THREAD_HEIGHT,
      role: "img",
      "aria-label": "Who waits for whom",
    },
    arrows,
  );
}

/** @param {Wait & {awaited: number}} wait */
function waitRow({ waiter, awaited, rival, file: fileIndex, line, call, ns }) {
  const file = PAGE.files[fileIndex];
  const site =
    file && html("a", { href: sourceAddress(file, line) }, nameCode(`${file.label}:${line}`));
  const whom = awaited < 0 ? "unknown" : PAGE.threads[awaited].name;
  return [
    html(
      "div",
      {},
      nameCode(PAGE.threads[waiter].name),
      html("div", { class: "muted awaited" }, "→", nameCode(whom)),
    ),
    html(
      "div",
      {},
      site,
      html("div", { class: "muted" }, nameCode(rival >= 0 ? "a shared lock" : call)),
    ),
    html(
      "div",
      {},
      `${Math.round((100 * ns) / lifeOf(PAGE.threads[waiter]))}%`,
      html("div", { class: "muted" }, duration(ns)),
    ),
  ];
}

/** @param {View} view */
export function threadsTab(view) {
  const waits = PAGE.waits.map((wait, i) => ({
    ...wait,
    awaited: view.outcome?.awaited[i] ?? wait.rival,
  }));
  const keys = Object.entries({
    running: "running",
    asleep: "asleep, as for a disk or a timer",
    waiting: "waiting for others",
  }).map(([name, text]) => html("li", { class: name }, text));
  return [
    html(
      "div",
      { class: "halves" },
      panel(
        "Kinds of thread",
        html("ul", { class: "legend muted" }, keys),
        html(
          "div",
          { class: "threads" },
          waitArrows(waits),
          html(
            "div",
            {},
            PAGE.threads.map((thread) => threadBar(view, thread)),
          ),
        ),
        html(
          "p",
          { class: "muted note" },
          "A solid arrow leads to threads that wait for the same lock. A dashed one is inferred: it leads to the threads that set the pace.",
        ),
      ),
      waits.length > 0 &&
        panel(
          "Who waits for whom",
          plainTable(["Thread", "Waits at", "Of its time"], 2, waits.map(waitRow), "named"),
        ),
    ),
  ];
}
