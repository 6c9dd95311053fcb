// The flame graph. A function's time is split by line where it leaves the user's code. Width is
// time, and colour is how much of that time a speedup would save.
import { ADDRESS } from "./address.js";
import { PAGE, subjectOfLine } from "./data.js";
import { chooser, html, refill, searchField } from "./dom.js";
import { briefName, count, duration, interval, saved, percent } from "./format.js";
import { nameCode, sourceAddress } from "./links.js";
import { predictChanges, slopesOf } from "./model.js";
import { CALLS, ROWS } from "./tree.js";

const BOX_HEIGHT = 21;
const CHARACTER_WIDTH = 7;
const WIDEST_GRAPH = 1280;
/** In pixels. The last two or three letters of a name say nothing. */
const NARROWEST_LABEL = 40;
/** Narrower boxes, as a share of the width, are left out until the user zooms in. */
const NARROWEST_BOX = 0.002;
/** Code that matters less than this, against what matters most, is drawn as not mattering. */
const FAINTEST = 0.08;
/** What matters most is sought among boxes of this share; a smaller one's colour is noisy. */
const NOTABLE_BOX = 0.01;
/** Where nothing gains, noise must not be drawn as if it did: full colour needs this, in percent. */
const LEAST_GAIN = 50;
const TIMES = [
  { id: "", title: "on the CPU", states: ["cpu"] },
  { id: "off", title: "off the CPU", states: ["sleep", "wait"] },
  { id: "own", title: "on the CPU or asleep", states: ["cpu", "sleep"] },
];

/**
 * @typedef {object} Box
 * @property {number} id
 * @property {string} name
 * @property {"function" | "line" | "kernel"} kind
 * @property {Frame} frame
 * @property {number} depth
 * @property {Box | undefined} parent
 * @property {Map<string, Box>} children
 * @property {Row[]} rows its own
 * @property {number} ns
 * @property {number} knownNs the part of `ns` that has a prediction
 * @property {number} gain percent saved if that vanished, and nothing else took over
 */

/** Returns the boxes, and the box of each call. They are the same whatever time is shown. */
function emptyBoxes() {
  /** @type {Box[]} */
  const boxes = [];
  /** @param {Box | undefined} parent @param {Frame} frame @param {Box["kind"]} kind */
  const boxUnder = (parent, frame, kind = frame.kernel ? "kernel" : "function") => {
    const name = kind === "line" ? `${frame.file?.label}:${frame.line}` : frame.name;
    let box = parent?.children.get(kind + name);
    if (box) return box;
    const depth = parent ? parent.depth + 1 : 0;
    box = {
      id: boxes.length,
      name,
      kind,
      frame,
      depth,
      parent,
      children: new Map(),
      rows: [],
      ns: 0,
      knownNs: 0,
      gain: 0,
    };
    parent?.children.set(kind + name, box);
    boxes.push(box);
    return box;
  };
  // A call has one box for stacks that go on to another line in scope, and one for those that end.
  /** @type {Box[]} */
  const passing = [];
  /** @type {Box[]} */
  const ending = [];
  for (const { index, caller, frame } of CALLS) {
    const above = caller && passing[caller.index];
    passing.push(above && frame.inScope && !frame.name ? above : boxUnder(above, frame));
    if (frame.inScope) ending.push(boxUnder(passing[index], frame, "line"));
    else ending.push(caller ? boxUnder(ending[caller.index], frame) : passing[index]);
  }
  return { boxes, ending };
}

/** @param {View} view @param {string[]} states */
function growBoxes(view, states) {
  const slopeOf = slopesOf(view);
  const { boxes, ending } = emptyBoxes();
  for (const row of ROWS) {
    if (!states.includes(row.state)) continue;
    const box = ending[row.call.index];
    const slope = slopeOf(row);
    box.rows.push(row);
    box.ns += row.ns;
    box.knownNs += slope === null ? 0 : row.ns;
    box.gain += (slope ?? 0) * row.ns;
  }
  for (const { parent, ns, knownNs, gain } of [...boxes].reverse()) {
    if (!parent) continue;
    parent.ns += ns;
    parent.knownNs += knownNs;
    parent.gain += gain;
  }
  return boxes;
}

/** The boxes below `top`, itself included, but none below one that `stops`. @param {Box} top @param {(box: Box) => boolean} stops */
function descend(top, stops) {
  const boxes = [top];
  for (const box of boxes)
    if (!stops(box)) for (const child of box.children.values()) boxes.push(child);
  return boxes;
}

/** Drops whole namespaces from the front, until the name fits. @param {Box} box @param {number} pixels */
function boxLabel({ name }, pixels) {
  const parts = briefName(name)
    .replace(/_\[k\]$/, "")
    .split("::");
  while (parts.length > 1 && parts.join("::").length * CHARACTER_WIDTH + 8 > pixels) parts.shift();
  return html("bdi", {}, parts.join("::"));
}

class FlameGraph {
  /** @type {Map<Box, HTMLElement>} */
  drawn = new Map();
  area = html("div", { class: "flame" });
  status = html("span", { class: "muted", role: "status" });
  caption = html("div", { class: "caption" });
  time = TIMES.find(({ id }) => id === ADDRESS.get("time")) ?? TIMES[0];

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.model = view.outcome?.model;
    const boxes = growBoxes(view, this.time.states);
    const notable = boxes.filter((box) => box.knownNs > NOTABLE_BOX * boxes[0].knownNs);
    this.steepest = notable.reduce(
      (most, box) => Math.max(most, box.gain / box.knownNs),
      LEAST_GAIN / boxes[0].ns,
    );
    const wanted = boxes[Number(ADDRESS.get("zoom"))];
    this.root = boxes[0];
    this.zoomed = wanted?.ns ? wanted : this.root;
    this.area.classList.toggle("plain", !view.figures.size);
    this.draw();
  }

  /** @param {Box} box */
  zoom(box) {
    if (box !== this.zoomed) ADDRESS.step({ zoom: box.id ? String(box.id) : null });
    this.zoomed = box;
    this.draw();
    this.drawn.get(box)?.focus();
  }

  /** @param {number} ns */
  amount(ns) {
    const weight = PAGE.tree.sample_weight;
    if (weight) return `${percent((100 * ns) / this.root.ns)} of samples (${count(ns / weight)})`;
    return `${percent((100 * ns) / this.root.ns)} of time ${this.time.title} (${duration(ns)})`;
  }

  /** @param {Box} box */
  gainSentence(box) {
    if (!box.knownNs) return "";
    if (!this.model?.grouped)
      return `Halving what was tested of it saves about ${saved(box.gain / 2)}.`;
    const rows = descend(box, () => false).flatMap((each) => each.rows);
    const result = predictChanges(this.model, [{ rows, percent: 50 }]);
    const range = this.model.has_errors ? ` (${interval(result)})` : "";
    return `Halving it here saves ${result.value > this.model.sure_up_to ? "at most " : ""}${saved(result.value)}${range}.`;
  }

  /** @param {Box} box */
  explain(box) {
    const { file, line } = box.frame;
    const linked = file && (box.kind === "function" || subjectOfLine(file, line));
    refill(
      this.caption,
      html("a", { href: linked && sourceAddress(file, line) }, nameCode(box.name)),
      html("p", {}, `${this.amount(box.ns)}. `, html("b", {}, this.gainSentence(box))),
    );
  }

  /** @param {Box} box @param {number} left @param {number} width both as shares of the whole */
  drawBox(box, left, width) {
    const strength = box.gain / box.ns / this.steepest;
    const known =
      box.knownNs > 0 && (strength > FAINTEST ? "good" : strength < -FAINTEST ? "bad" : "none");
    const element = html(
      "button",
      {
        class: `${box.kind} ${known || "untested"}`,
        tabindex: box === this.zoomed ? 0 : -1,
        title: box.name,
        click: () => this.zoom(box),
        keydown: (event) => this.onKey(event, box),
        mouseenter: () => this.explain(box),
        focus: () => this.explain(box),
      },
      width * innerWidth > NARROWEST_LABEL &&
        boxLabel(box, width * Math.min(innerWidth - 50, WIDEST_GRAPH)),
    );
    element.style.setProperty("--strength", `${20 + 80 * Math.min(1, Math.abs(strength))}%`);
    element.style.left = `${100 * left}%`;
    element.style.width = `${100 * width}%`;
    element.style.top = `${box.depth * BOX_HEIGHT}px`;
    this.drawn.set(box, element);
  }

  /** Only the outermost matches are summed, so that recursion counts once. */
  markMatches() {
    const query = ADDRESS.get("search").trim().toLowerCase();
    const matches = (/** @type {Box} */ box) => box.name.toLowerCase().includes(query);
    this.status.textContent = "";
    if (!query || !this.root.ns) return;
    for (const [box, element] of this.drawn)
      element.classList.add(matches(box) ? "match" : "dimmed");
    const ns = descend(this.root, matches).reduce(
      (sum, box) => sum + (matches(box) ? box.ns : 0),
      0,
    );
    this.status.textContent = `Matched: ${this.amount(ns)}`;
  }

  draw() {
    this.drawn.clear();
    if (this.root.ns) this.explain(this.zoomed);
    else refill(this.caption, "No such time was recorded.");
    for (let box = this.zoomed.parent; box; box = box.parent) this.drawBox(box, 0, 1);
    const pending = this.root.ns ? [{ box: this.zoomed, left: 0 }] : [];
    for (const { box, left } of pending) {
      this.drawBox(box, left, box.ns / this.zoomed.ns);
      let next = left;
      for (const child of [...box.children.values()].sort((a, b) => b.ns - a.ns)) {
        if (child.ns / this.zoomed.ns >= NARROWEST_BOX) pending.push({ box: child, left: next });
        next += child.ns / this.zoomed.ns;
      }
    }
    this.markMatches();
    this.area.style.height = `${((pending.at(-1)?.box.depth ?? 0) + 1) * BOX_HEIGHT}px`;
    refill(this.area, [...this.drawn.values()]);
  }

  /** @param {KeyboardEvent} event @param {Box} box */
  onKey(event, box) {
    if (event.key === "Escape") return this.zoom(this.root);
    if (!event.key.startsWith("Arrow") || event.altKey) return;
    const drawn = [...this.drawn.keys()];
    const row = drawn.filter((other) => other.depth === box.depth);
    const target = {
      ArrowUp: box.parent,
      ArrowDown: drawn.find((other) => other.parent === box),
      ArrowLeft: row[row.indexOf(box) - 1],
      ArrowRight: row[row.indexOf(box) + 1],
    }[event.key];
    if (target) this.drawn.get(target)?.focus();
    event.preventDefault();
  }
}

function flameLegend() {
  const keys = {
    good: "speeding it up gains (a stronger colour is more)",
    none: "gains nothing",
    bad: "loses",
    untested: "no prediction",
  };
  return html(
    "ul",
    { class: "legend muted" },
    Object.entries(keys).map(([name, text]) => html("li", { class: name }, text)),
  );
}

/** @param {View} view */
export function flameTab(view) {
  const graph = new FlameGraph(view);
  view.focusOn(() => graph.drawn.get(graph.zoomed));
  /** @param {string} search */
  const onSearch = (search) => {
    ADDRESS.amend({ search });
    graph.draw();
  };
  return [
    html(
      "div",
      { class: "toolbar" },
      searchField("Search functions and lines", ADDRESS.get("search"), onSearch),
      chooser(
        "Time",
        TIMES.map(({ title }) => title),
        TIMES.indexOf(graph.time),
        (i) => ADDRESS.go(ADDRESS.to("flame", { time: TIMES[i].id, zoom: null })),
      ),
      html("button", { click: () => graph.zoom(graph.root) }, "Reset zoom"),
      graph.status,
    ),
    html(
      "section",
      { class: "panel graph" },
      view.figures.size > 0 && flameLegend(),
      graph.caption,
      graph.area,
    ),
  ];
}
