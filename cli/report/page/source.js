// Source files, with share of time and predicted gain beside each line.
import { ADDRESS } from "./address.js";
import { PAGE, SUBJECTS, SUBJECT_OF_KEY, absence } from "./data.js";
import { chooser, html, refill } from "./dom.js";
import { gainText, interval, percent, tone } from "./format.js";
import { linesAddress, sourceAddress } from "./links.js";

/** Longer files are folded down to the surroundings of their sampled lines. */
const LONGEST_UNFOLDED = 400;
const FOLD_MARGIN = 4;
const UNFOLD_LINES = 200;
const BLOCK_ROWS = 100;

/** @typedef {number | [first: number, last: number]} Entry a line, or a fold */

/** @typedef {{file: SourceFile, line: number, last: number}} Span what was asked for */

class Listing {
  /** @param {View} view @param {Span} wanted */
  constructor(view, wanted) {
    this.view = view;
    this.wanted = wanted;
    this.file = wanted.file;
    const lines = SUBJECTS.filter(({ kind, file }) => kind === "line" && file === this.file);
    this.sampled = new Map(lines.map((subject) => [subject.line, subject]));
    this.hottest = lines.reduce((most, { share }) => Math.max(most, share), 0.01);
    this.bestGain = lines.reduce(
      (most, subject) => Math.max(most, Math.abs(view.figures.get(subject)?.value ?? 0)),
      0.5,
    );
  }

  /** @param {Subject | undefined} subject */
  gainCell(subject) {
    const figure = subject && this.view.figures.get(subject);
    if (!subject || !this.view.figures.size) return null;
    if (!figure) return html("span", { class: "muted", title: absence(this.view, subject) }, "–");
    const title = `${figure.verdict} (${interval(figure)})`;
    return html("a", { class: "toned", title, href: linesAddress(subject) }, gainText(figure));
  }

  /** @param {number} number @param {Subject | undefined} subject */
  code(number, subject) {
    const text = this.file.text?.[number - 1] ?? (subject?.source || undefined);
    if (number && text !== undefined) {
      const start = Math.max(0, text.search(/\S/));
      return html(
        "code",
        {},
        start > 0 && html("span", { class: "indent" }, text.slice(0, start)),
        text.slice(start),
      );
    }
    const within = subject?.name ? ` in ${subject.name}` : "";
    return html("code", { class: "muted" }, number ? `(no text${within})` : "(code with no line)");
  }

  /** @param {number} number */
  row(number) {
    const subject = this.sampled.get(number);
    const figure = subject && this.view.figures.get(subject);
    const asked = number > 0 && number >= this.wanted.line && number <= this.wanted.last;
    const row = html(
      "div",
      {
        class: figure ? `row ${tone(figure)}` : "row",
        "data-line": number,
        "aria-current": asked && "true",
        tabindex: asked && -1,
      },
      html("span", { class: "share" }, subject && percent(subject.share)),
      html("span", {}, this.gainCell(subject)),
      html(
        "a",
        { class: "number", href: sourceAddress(this.file, number), tabindex: -1 },
        String(number),
      ),
      this.code(number, subject),
    );
    if (subject) row.style.setProperty("--fill", `${(100 * subject.share) / this.hottest}%`);
    if (figure)
      row.style.setProperty("--strength", `${5 + (30 * Math.abs(figure.value)) / this.bestGain}%`);
    return row;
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
    const { line, last: end } = this.wanted;
    const length = this.file.text?.length;
    const asked = [line, end].filter((number) => number > 0 && number <= (length ?? number));
    const numbers = [...new Set([...this.sampled.keys(), ...asked])].sort((a, b) => a - b);
    if (!length) return numbers;
    const margin = length > LONGEST_UNFOLDED ? FOLD_MARGIN : length;
    /** @type {Entry[]} */
    const entries = this.sampled.has(0) ? [0] : [];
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

  blocks() {
    const entries = this.entries();
    const blocks = [];
    for (let first = 0; first < entries.length; first += BLOCK_ROWS) {
      const part = entries.slice(first, first + BLOCK_ROWS);
      blocks.push(this.block(part, first < LONGEST_UNFOLDED || part.includes(this.wanted.line)));
    }
    return blocks;
  }
}

/** What the address names or, failing that, the best line. @param {View} view @returns {Span} */
function wantedSpan(view) {
  const [, label, first, last = first] = /^(.*):(\d+)(?:-(\d+))?$/.exec(ADDRESS.get("line")) ?? [];
  const named = PAGE.files.find((file) => file.label === label);
  if (named) return { file: named, line: Number(first), last: Number(last) };
  const { file, line } =
    [SUBJECT_OF_KEY.get(ADDRESS.get("line")), view.ranked[0]?.subject, ...SUBJECTS].find(
      (subject) => subject?.file,
    ) ?? {};
  return { file: file ?? PAGE.files[0], line: line ?? 0, last: line ?? 0 };
}

/** @param {View} view */
export function sourceTab(view) {
  const wanted = wantedSpan(view);
  const files = PAGE.files.filter((file) => file.sampled || file === wanted.file);
  const headings = ["Share", "If halved", "Line"].map((title) => html("span", {}, title));
  const listing = html("section", { class: "panel listing" }, new Listing(view, wanted).blocks());
  /** @param {number} index */
  const open = (index) => {
    const best = [...view.figures.keys(), ...SUBJECTS].find(({ file }) => file === files[index]);
    ADDRESS.go(sourceAddress(files[index], best?.line ?? 0));
  };
  view.focusOn(() => listing.querySelector("[aria-current]"));
  return [
    html(
      "div",
      { class: "pinned" },
      html(
        "div",
        { class: "toolbar" },
        chooser(
          "File",
          files.map((file) => file.label),
          files.indexOf(wanted.file),
          open,
        ),
        html("code", { class: "muted clipped minor" }, wanted.file.path),
      ),
      wanted.file.missing && html("p", { class: "warning" }, wanted.file.missing),
      html("div", { class: "listing" }, html("div", { class: "row muted" }, headings)),
    ),
    listing,
    html("p", { class: "muted note" }, "Share is of all time on the CPU or asleep."),
  ];
}
