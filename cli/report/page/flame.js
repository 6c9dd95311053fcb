// The flame graph. A function's time is split by line where it leaves the user's code, so that
// each line, with the library calls that it makes, can take the colour of its predicted gain.
import { chooser, html, refill, searchField } from "./dom.js";
import { count, duration, percent, tone } from "./format.js";

const BOX_HEIGHT = 21;
/** Narrower boxes, as a share of the width, are left out until the user zooms in. */
const NARROWEST_BOX = 0.002;

/**
 * @typedef {object} Box
 * @property {FlameLabel} label
 * @property {number} ns
 * @property {number} depth
 * @property {Box | null} parent
 * @property {Box[]} children
 * @property {Line | undefined} line the prediction that colours it
 */

/**
 * @param {View} view
 * @param {boolean} offCpu
 * @returns {Box} the root
 */
function growBoxes(view, offCpu) {
  const { labels, nodes } = view.page.flame;
  const functions = view.point?.lines.filter(({ kind }) => kind === "function") ?? [];
  const byName = new Map(functions.map((each) => [each.function, each]));
  /** @type {Box[]} */
  const boxes = [];
  for (const [parentIndex, labelIndex, onNs, offNs] of nodes) {
    const parent = boxes[parentIndex] ?? null;
    const label = labels[labelIndex];
    const inherited = parent?.line?.kind === "line" ? parent.line : undefined;
    const own = label.location ? view.linesByLocation.get(label.location) : byName.get(label.name);
    const line = inherited ?? own;
    const box = {
      label,
      ns: offCpu ? offNs : onNs,
      depth: parent ? parent.depth + 1 : 0,
      parent,
      children: [],
      line,
    };
    boxes.push(box);
    if (box.ns > 0) parent?.children.push(box);
  }
  return boxes[0];
}

class FlameGraph {
  query = "";
  /** @type {Map<Box, HTMLElement>} */
  drawn = new Map();
  area = html("div", { class: "flame" });
  status = html("span", { class: "muted", role: "status" });
  caption = html("p", { class: "caption" });

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.bestGain = (view.point?.lines ?? [])
      .filter((line) => tone(line) === "good")
      .reduce((best, line) => Math.max(best, line.impact.program_speedup), 0.1);
    this.root = this.zoomed = growBoxes(view, false);
    this.draw();
  }

  /** @param {boolean} offCpu */
  show(offCpu) {
    this.root = this.zoomed = growBoxes(this.view, offCpu);
    this.draw();
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    this.draw();
  }

  /** @param {Box} box */
  zoom(box) {
    this.zoomed = box;
    this.draw();
    this.drawn.get(box)?.focus();
  }

  /** @param {Box} box */
  matches(box) {
    return this.query !== "" && box.label.name.toLowerCase().includes(this.query);
  }

  /** The time under the outermost matches, so that recursion counts once. */
  matchedNs() {
    let ns = 0;
    for (let pending = [this.root], box; (box = pending.pop());)
      if (this.matches(box)) ns += box.ns;
      else for (const child of box.children) pending.push(child);
    return ns;
  }

  /** @param {number} ns */
  amount(ns) {
    const weight = this.view.page.flame.sample_weight;
    const size = weight ? `${count(ns / weight)} samples` : duration(ns);
    return `${size}, ${percent((100 * ns) / this.root.ns)}`;
  }

  /** @param {Box} box */
  describe({ label, ns, line }) {
    return `${label.name}: ${this.amount(ns)}. ${line?.summary ?? ""}`;
  }

  /** @param {Box} box @param {number} left @param {number} width both as shares of the whole */
  drawBox(box, left, width) {
    const explain = () => (this.caption.textContent = this.describe(box));
    const element = html(
      "button",
      {
        class: `${box.label.kind} ${box.line ? tone(box.line) : "untested"}`,
        tabindex: box === this.zoomed ? 0 : -1,
        title: this.describe(box),
        click: () => this.zoom(box),
        keydown: (event) => this.onKey(event, box),
        mouseenter: explain,
        focus: explain,
      },
      width > 0.015 && box.label.name,
    );
    const gain = Math.abs(box.line?.impact.program_speedup ?? 0);
    element.style.setProperty("--strength", `${30 + 70 * Math.min(1, gain / this.bestGain)}%`);
    element.style.left = `${100 * left}%`;
    element.style.width = `${100 * width}%`;
    element.style.top = `${box.depth * BOX_HEIGHT}px`;
    if (this.query) element.classList.add(this.matches(box) ? "match" : "dimmed");
    this.drawn.set(box, element);
  }

  draw() {
    this.drawn.clear();
    this.status.textContent =
      this.query && this.root.ns ? `Matched: ${this.amount(this.matchedNs())}` : "";
    this.caption.textContent = this.root.ns
      ? this.describe(this.zoomed)
      : "No such time was recorded.";
    for (let box = this.zoomed.parent; box; box = box.parent) this.drawBox(box, 0, 1);
    const pending = this.root.ns ? [{ box: this.zoomed, left: 0 }] : [];
    let deepest = 0;
    for (const { box, left } of pending) {
      this.drawBox(box, left, box.ns / this.zoomed.ns);
      deepest = box.depth;
      let next = left;
      for (const child of box.children.sort((a, b) => b.ns - a.ns)) {
        if (child.ns / this.zoomed.ns >= NARROWEST_BOX) pending.push({ box: child, left: next });
        next += child.ns / this.zoomed.ns;
      }
    }
    this.area.style.height = `${(deepest + 1) * BOX_HEIGHT}px`;
    refill(this.area, [...this.drawn.values()]);
  }

  /** @param {KeyboardEvent} event @param {Box} box */
  onKey(event, box) {
    if (event.key === "Escape") return this.zoom(this.root);
    if (!event.key.startsWith("Arrow")) return;
    const row = [...this.drawn.keys()].filter((other) => other.depth === box.depth);
    const target = {
      ArrowUp: box.parent,
      ArrowDown: box.children.find((child) => this.drawn.has(child)),
      ArrowLeft: row[row.indexOf(box) - 1],
      ArrowRight: row[row.indexOf(box) + 1],
    }[event.key];
    if (target) this.drawn.get(target)?.focus();
    event.preventDefault();
  }
}

function flameLegend() {
  const keys = {
    good: "worth speeding up (deeper is more)",
    none: "no effect",
    bad: "harmful",
    unsure: "not enough data",
    untested: "not tested",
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
  const predicted = Boolean(view.point?.lines.length);
  graph.area.classList.toggle("plain", !predicted);
  view.whenShown(() => graph.drawn.get(graph.root)?.focus());
  return [
    html(
      "div",
      { class: "toolbar" },
      searchField("Search functions and lines", (query) => graph.search(query)),
      chooser("Time", ["on the CPU", "off the CPU"], 0, (index) => graph.show(index === 1)),
      html("button", { click: () => graph.zoom(graph.root) }, "Reset zoom"),
      graph.status,
    ),
    html("section", { class: "panel" }, predicted && flameLegend(), graph.caption, graph.area),
  ];
}
