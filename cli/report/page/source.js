// Source files, with share of time and predicted gain beside each line.
import { chooser, html, refill } from "./dom.js";
import { interval, percent, tone } from "./format.js";

/** Longer files are folded down to the surroundings of their sampled lines. */
const LONGEST_UNFOLDED = 400;
const FOLD_MARGIN = 4;
const UNFOLD_LINES = 200;

class Listing {
  /** @param {View} view @param {SourceFile} file */
  constructor(view, file) {
    this.view = view;
    this.file = file;
    this.costs = new Map(file.lines.map((cost) => [cost.line, cost]));
    this.hottest = file.lines.reduce((most, cost) => Math.max(most, cost.share), 0.01);
  }

  /** @param {number} number */
  row(number) {
    const cost = this.costs.get(number);
    const line = this.view.linesByLocation.get(`${this.file.path}:${number}`);
    const text = number ? (this.file.text?.[number - 1] ?? cost?.source) : "(code with no line)";
    const gain = line && {
      class: "link toned",
      title: `${line.verdict} (${interval(line.impact)})`,
      click: () => this.view.open("lines", line),
    };
    const share = html("span", { class: "share" }, cost && percent(cost.share));
    if (cost) share.style.setProperty("--fill", `${(100 * cost.share) / this.hottest}%`);
    return html(
      "div",
      { class: line ? `row ${tone(line)}` : "row", "data-line": number },
      share,
      html("span", {}, gain && html("button", gain, percent(line.impact.program_speedup))),
      html("span", { class: "number" }, String(number)),
      html("code", {}, text),
    );
  }

  /**
   * What stands for the lines `first` to `last`, until it is clicked.
   * @param {number} first
   * @param {number} last
   * @returns {HTMLElement[]}
   */
  fold(first, last) {
    if (first > last || !this.file.text) return [];
    const unfold = () => {
      const end = Math.min(last, first + UNFOLD_LINES - 1);
      button.replaceWith(...this.range(first, end), ...this.fold(end + 1, last));
    };
    const button = html("button", { class: "fold", click: unfold }, `lines ${first} to ${last}`);
    return [button];
  }

  /** @param {number} first @param {number} last */
  range(first, last) {
    return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => this.row(first + i));
  }

  rows() {
    const numbers = [...this.costs.keys()].sort((a, b) => a - b);
    const length = this.file.text?.length;
    if (!length) return numbers.map((number) => this.row(number));
    const margin = length > LONGEST_UNFOLDED ? FOLD_MARGIN : length;
    /** @type {HTMLElement[]} */
    const rows = this.costs.has(0) ? [this.row(0)] : [];
    let next = 1;
    for (const number of numbers) {
      const first = Math.max(next, number - margin);
      const last = Math.max(number, Math.min(length, number + margin));
      rows.push(...this.fold(next, Math.min(length, first - 1)), ...this.range(first, last));
      next = last + 1;
    }
    return [...rows, ...this.fold(next, length)];
  }
}

/** Rows go in blocks, so that the browser can skip those out of sight. @param {HTMLElement[]} rows */
function inBlocks(rows) {
  return Array.from({ length: Math.ceil(rows.length / 100) }, (_, i) =>
    html("div", { class: "block" }, rows.slice(i * 100, (i + 1) * 100)),
  );
}

/** @param {View} view @param {SourceFile} file */
function listing(view, file) {
  const headings = ["Share", "If halved", "Line"].map((title) => html("span", {}, title));
  return [
    file.warning && html("p", { class: "warning" }, file.warning),
    html(
      "section",
      { class: "panel listing" },
      html("div", { class: "row muted" }, headings),
      inBlocks(new Listing(view, file).rows()),
    ),
  ];
}

/** @param {View} view */
export function sourceTab(view) {
  const { files } = view.page;
  const wanted = view.line ?? view.point?.lines[0];
  const first = Math.max(
    0,
    files.findIndex((file) => file.path === wanted?.file),
  );
  const area = html("div", {}, listing(view, files[first]));
  view.whenShown(() => {
    const row = area.querySelector(`[data-line="${wanted?.line}"]`);
    row?.scrollIntoView({ block: "center" });
    row?.querySelector("button")?.focus();
  });
  const names = files.map((file) => file.path);
  const choose = chooser("File", names, first, (i) => refill(area, listing(view, files[i])));
  return [html("div", { class: "toolbar" }, choose), area];
}
