// Source files, with share of time and predicted gain beside each line.
import { chooser, html, refill } from "./dom.js";
import { interval, percent, tone } from "./format.js";

/** Longer files are folded down to the surroundings of their sampled lines. */
const LONGEST_UNFOLDED = 400;
const FOLD_MARGIN = 4;
const UNFOLD_LINES = 200;
const BLOCK_ROWS = 100;

/** @typedef {number | [first: number, last: number]} Entry a line, or a fold */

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

  /** @returns {Entry[]} */
  entries() {
    const numbers = [...this.costs.keys()].sort((a, b) => a - b);
    const length = this.file.text?.length;
    if (!length) return numbers;
    const margin = length > LONGEST_UNFOLDED ? FOLD_MARGIN : length;
    /** @type {Entry[]} */
    const entries = this.costs.has(0) ? [0] : [];
    let next = 1;
    for (const number of numbers) {
      if (number - margin > next) entries.push([next, Math.min(length, number - margin - 1)]);
      const last = Math.max(number, Math.min(length, number + margin));
      for (next = Math.max(next, number - margin); next <= last; next++) entries.push(next);
    }
    return next > length ? entries : [...entries, [next, length]];
  }

  /**
   * Stays empty until it comes near the screen, unless it is needed at once.
   * @param {Entry[]} entries
   * @param {boolean} atOnce
   */
  block(entries, atOnce) {
    const block = html("div", { class: "block" });
    const rows = () =>
      entries.flatMap((entry) => (Array.isArray(entry) ? this.fold(...entry) : [this.row(entry)]));
    const observer = new IntersectionObserver(
      (sightings) => {
        if (!sightings.some((sighting) => sighting.isIntersecting)) return;
        observer.disconnect();
        refill(block, rows());
      },
      { rootMargin: "1000px" },
    );
    if (atOnce) refill(block, rows());
    else observer.observe(block);
    return block;
  }

  /** @param {number | undefined} wanted the line that will be scrolled to */
  blocks(wanted) {
    const entries = this.entries();
    const blocks = [];
    for (let first = 0; first < entries.length; first += BLOCK_ROWS) {
      const part = entries.slice(first, first + BLOCK_ROWS);
      blocks.push(this.block(part, first < LONGEST_UNFOLDED || part.includes(wanted ?? 0)));
    }
    return blocks;
  }
}

/** @param {View} view @param {SourceFile} file @param {number} [wanted] */
function listing(view, file, wanted) {
  const headings = ["Share", "If halved", "Line"].map((title) => html("span", {}, title));
  return [
    file.warning && html("p", { class: "warning" }, file.warning),
    html(
      "section",
      { class: "panel listing" },
      html("div", { class: "row muted" }, headings),
      new Listing(view, file).blocks(wanted),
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
  const area = html("div", {}, listing(view, files[first], wanted?.line));
  view.whenShown(() => {
    const row = area.querySelector(`[data-line="${wanted?.line}"]`);
    row?.scrollIntoView({ block: "center" });
    row?.querySelector("button")?.focus();
  });
  const names = files.map((file) => file.path);
  const choose = chooser("File", names, first, (i) => refill(area, listing(view, files[i])));
  return [html("div", { class: "toolbar" }, choose), area];
}
