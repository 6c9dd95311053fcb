// The table of all tested lines, beside the card of the chosen one.
import { lineCard, verdictBadge } from "./card.js";
import { chooser, html, refill, searchField } from "./dom.js";
import { count, interval, percent } from "./format.js";

/** Rows are added a page at a time, which keeps thousands of lines quick. */
const PAGE_ROWS = 200;
const VERDICTS = ["any", "worth speeding up", "no effect", "harmful", "not enough data"];
const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(line: Line) => string | number} key
 * @property {(line: Line) => Node | string} cell
 * @property {boolean} [figure]
 */

/** @type {Column[]} */
const COLUMNS = [
  {
    title: "Line",
    key: (line) => line.label,
    cell: (line) => html("code", { title: `${line.location}\n${line.source}` }, line.label),
  },
  {
    title: "Function",
    key: (line) => line.function,
    cell: (line) => html("code", { class: "muted", title: line.function }, line.function),
  },
  { title: "Verdict", key: (line) => VERDICTS.indexOf(line.verdict), cell: verdictBadge },
  {
    title: "If halved",
    figure: true,
    key: (line) => line.impact.program_speedup,
    cell: (line) =>
      html(
        "b",
        { title: line.doubts.map((doubt) => doubt.text).join("\n") },
        line.doubts.length ? "⚠ " : "",
        percent(line.impact.program_speedup),
      ),
  },
  {
    title: "95% interval",
    figure: true,
    key: (line) => line.impact.low,
    cell: (line) => interval(line.impact),
  },
  { title: "Share", figure: true, key: (line) => line.share, cell: (line) => percent(line.share) },
];

class LineTable {
  query = "";
  verdict = 0;
  /** @type {Column | null} null for the report's own ranking */
  column = null;
  rising = false;
  /** @type {Line[]} */
  matches = [];
  head = html("tr");
  body = html("tbody", { keydown: (event) => this.onKey(event) });
  status = html("span", { class: "muted", role: "status" });
  more = html("button", { click: () => this.extend() }, "Show more");
  detail = html("aside");

  /** @param {View} view @param {Point} point */
  constructor(view, point) {
    this.view = view;
    this.point = point;
    for (const column of COLUMNS) {
      const button = html("button", { click: () => this.sortBy(column) }, column.title);
      this.head.append(html("th", { class: column.figure && "figure" }, button));
    }
    this.update({});
  }

  /** @param {Column} column */
  sortBy(column) {
    this.update({ column, rising: column === this.column ? !this.rising : !column.figure });
    for (const [i, heading] of [...this.head.children].entries()) {
      const order = this.rising ? "ascending" : "descending";
      heading.setAttribute("aria-sort", COLUMNS[i] === column ? order : "none");
    }
  }

  /** @param {Line} line */
  admits(line) {
    if (this.verdict && line.verdict !== VERDICTS[this.verdict]) return false;
    return `${line.location} ${line.function} ${line.source}`.toLowerCase().includes(this.query);
  }

  /** @param {Partial<Pick<LineTable, "query" | "verdict" | "column" | "rising">>} changes */
  update(changes) {
    Object.assign(this, changes);
    this.matches = this.point.lines.filter((line) => this.admits(line));
    const key = this.column?.key;
    if (key)
      this.matches.sort((a, b) => {
        const [first, second] = this.rising ? [key(a), key(b)] : [key(b), key(a)];
        if (typeof first === "number") return first - Number(second);
        return COLLATOR.compare(first, String(second));
      });
    this.status.textContent = `${count(this.matches.length)} of ${count(this.point.lines.length)} lines`;
    refill(this.body);
    refill(this.detail);
    this.extend();
    this.choose(0);
  }

  extend() {
    const first = this.body.rows.length;
    for (const [i, line] of this.matches.slice(first, first + PAGE_ROWS).entries()) {
      const cells = COLUMNS.map((c) => html("td", { class: c.figure && "figure" }, c.cell(line)));
      this.body.append(html("tr", { tabindex: -1, click: () => this.choose(first + i) }, cells));
    }
    this.more.hidden = this.body.rows.length === this.matches.length;
  }

  /** Shows a match's card, and returns its row. @param {number} index */
  choose(index) {
    if (!this.matches[index]) return null;
    while (index >= this.body.rows.length) this.extend();
    const previous = this.body.querySelector("[aria-current]");
    previous?.removeAttribute("aria-current");
    previous?.setAttribute("tabindex", "-1");
    const row = this.body.rows[index];
    row.setAttribute("aria-current", "true");
    row.tabIndex = 0;
    refill(this.detail, lineCard(this.view, this.point, this.matches[index]));
    return row;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const index = /** @type {HTMLTableRowElement} */ (event.target).sectionRowIndex;
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (step) this.choose(index + step)?.focus();
    else if (event.key === "Enter") this.view.open("source", this.matches[index]);
    else return;
    event.preventDefault();
  }
}

/** @param {View} view */
export function linesTab(view) {
  if (!view.point) return [];
  const table = new LineTable(view, view.point);
  const row = table.choose(view.line ? table.matches.indexOf(view.line) : 0);
  view.whenShown(() => row?.focus());
  return [
    html(
      "div",
      { class: "toolbar" },
      searchField("Filter by file, function or source", (query) => table.update({ query })),
      chooser("Verdict", VERDICTS, 0, (verdict) => table.update({ verdict })),
      table.status,
    ),
    html(
      "div",
      { class: "split" },
      html(
        "section",
        { class: "panel" },
        html("table", { class: "lines" }, html("thead", {}, table.head), table.body),
        table.more,
      ),
      table.detail,
    ),
  ];
}
