// Tries changes before they are made: several pieces of code, each faster by its own amount.
import { ADDRESS } from "./address.js";
import { PAGE, SUBJECT_OF_KEY } from "./data.js";
import { html, panel, refill, searchField } from "./dom.js";
import { interval, saved, saving } from "./format.js";
import { gainOf, nameCode, subjectLink } from "./links.js";
import { nextBottleneck, predictChanges } from "./model.js";
import { timingsOf } from "./tree.js";

const USUAL_PERCENT = 50;
const OFFERS_PER_KIND = 4;
const MOST_OFFERS = 16;

/** @typedef {{subject: Subject, rows: Timing[], percent: number}} Change */

/** @param {{subject: Subject, percent: number}[]} changes */
function fasterSetting(changes) {
  return { faster: changes.map((change) => `${change.subject.key}=${change.percent}`) };
}

/** Those that the address holds. */
function chosenChanges() {
  return ADDRESS.settings.getAll("faster").flatMap((text) => {
    const subject = SUBJECT_OF_KEY.get(text.slice(0, text.lastIndexOf("=")));
    const amount = Number(text.slice(text.lastIndexOf("=") + 1));
    return subject && Number.isInteger(amount) && amount >= 0 && amount <= 100
      ? [{ subject, percent: amount }]
      : [];
  });
}

/** The link that adds `subject` to the changes. @param {Subject} subject */
export function whatIfAddress(subject) {
  const others = chosenChanges().filter((change) => change.subject !== subject);
  return ADDRESS.to("whatif", fasterSetting([...others, { subject, percent: USUAL_PERCENT }]));
}

/** @param {string} word */
function shellWord(word) {
  return /^[\w./:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {Outcome} outcome @param {Change[]} changes */
function sameCommand(outcome, changes) {
  const words = ["causal", "whatif", "--point", outcome.name];
  if (outcome.metric !== "mean") words.push("--metric", outcome.metric);
  for (const { subject, percent: amount } of changes)
    words.push("--faster", `${targetOf(subject)}=${amount}`);
  return words.map(shellWord).join(" ");
}

/** As `causal whatif` spells it. @param {Subject} subject */
function targetOf({ kind, label, key }) {
  return kind === "thread" ? key : label;
}

class WhatIf {
  /** @type {Change[]} */
  changes = chosenChanges().map((change) => ({ ...change, rows: timingsOf(change.subject) }));
  list = html("ul", { class: "changes" });
  offers = html("ul", { class: "offers" });
  result = html("div", { class: "result", role: "status" });
  query = "";

  /** @param {View} view @param {Outcome} outcome @param {Model} model */
  constructor(view, outcome, model) {
    this.view = view;
    this.outcome = outcome;
    this.model = model;
    this.draw();
  }

  /** @param {Change[]} changes */
  replace(changes) {
    this.changes = changes;
    ADDRESS.step(fasterSetting(changes));
    this.draw();
    (this.list.lastElementChild ?? document).querySelector("input")?.focus();
  }

  /** @param {Change} change */
  changeRow(change) {
    /** @param {{target: HTMLInputElement}} event */
    const onInput = ({ target }) => {
      if (!target.value || !target.validity.valid) return;
      change.percent = Number(target.value);
      for (const field of fields) if (field !== target) field.value = target.value;
      ADDRESS.amend(fasterSetting(this.changes));
      this.predict();
    };
    const label = `Percent of the time of ${change.subject.label} removed`;
    const fields = ["range", "number"].map((type) =>
      html("input", {
        type,
        min: 0,
        max: 100,
        step: 1,
        value: change.percent,
        "aria-label": label,
        input: onInput,
      }),
    );
    const remove = () => this.replace(this.changes.filter((other) => other !== change));
    return html(
      "li",
      {},
      subjectLink(this.view, change.subject),
      fields,
      html("span", { class: "muted" }, "% less time"),
      html("button", { click: remove, "aria-label": `Remove ${change.subject.label}` }, "✕"),
    );
  }

  /** @param {Subject} subject */
  offer(subject) {
    const add = () =>
      this.replace([
        ...this.changes,
        { subject, rows: timingsOf(subject), percent: USUAL_PERCENT },
      ]);
    return html(
      "li",
      {},
      html(
        "button",
        { click: add },
        html("span", { class: "muted" }, subject.kind),
        nameCode(subject.label),
        gainOf(this.view, subject),
      ),
    );
  }

  /** The best few of each kind, or of all that match. @param {string} query */
  drawOffers(query) {
    this.query = query.trim().toLowerCase();
    /** @type {Record<string, number>} */
    const offered = {};
    const found = [...this.view.figures.values()].filter(({ subject, folded }) => {
      if (this.changes.some((change) => change.subject === subject)) return false;
      if (this.query) return `${subject.key} ${subject.name}`.toLowerCase().includes(this.query);
      return (
        !folded && (offered[subject.kind] = (offered[subject.kind] ?? 0) + 1) <= OFFERS_PER_KIND
      );
    });
    if (this.query) found.sort((a, b) => b.value - a.value).splice(MOST_OFFERS);
    else
      found.sort((a, b) => PAGE.kinds.indexOf(a.subject.kind) - PAGE.kinds.indexOf(b.subject.kind));
    refill(
      this.offers,
      found.map(({ subject }) => this.offer(subject)),
      !found.length && "Nothing matches.",
    );
  }

  /** What experiments on this very change found, where those are all that the profile has. */
  measured() {
    const [{ subject, percent: amount }, ...others] = this.changes;
    const entry = this.view.figures.get(subject)?.curve.find(([speedup]) => speedup === amount);
    if (
      !entry ||
      others.length ||
      this.model.grouped ||
      (this.model.imported && amount !== USUAL_PERCENT)
    )
      return undefined;
    return { value: entry[1], low: entry[2], high: entry[3] };
  }

  predict() {
    if (!this.changes.length)
      return refill(this.result, html("p", { class: "muted" }, "Choose code to make faster."));
    const prediction = predictChanges(this.model, this.changes);
    const result = this.measured() ?? prediction;
    const atMost = !this.measured() && result.value > this.model.sure_up_to;
    refill(
      this.result,
      html(
        "p",
        {},
        html(
          "span",
          {
            class: `gain ${result.low > 0 ? "good" : "unsure"}`,
            "data-estimate": JSON.stringify([result.value, result.low, result.high]),
          },
          `${atMost ? "≤ " : ""}${saved(result.value)}`,
        ),
        ` ${saving(this.outcome)} (${this.model.has_errors ? interval(result) : "the command gives the interval"})`,
      ),
      html("p", { class: "bottleneck" }, nextBottleneck(this.view, this.model, prediction)),
      html("code", { class: "command" }, sameCommand(this.outcome, this.changes)),
    );
  }

  draw() {
    refill(
      this.list,
      this.changes.map((change) => this.changeRow(change)),
    );
    this.drawOffers(this.query);
    this.predict();
  }
}

/** @param {View} view */
export function whatIfTab(view) {
  const { outcome } = view;
  if (!outcome?.model) return [html("p", {}, outcome?.summary)];
  const whatIf = new WhatIf(view, outcome, outcome.model);
  return [
    html(
      "div",
      { class: "split" },
      panel("What if", whatIf.result, whatIf.list),
      panel(
        "Make faster",
        searchField("Find a line, function, file or thread", "", (query) =>
          whatIf.drawOffers(query),
        ),
        whatIf.offers,
        html(
          "p",
          { class: "muted note" },
          `Each figure is the ${saving(outcome)} if that alone is halved.`,
        ),
      ),
    ),
  ];
}
