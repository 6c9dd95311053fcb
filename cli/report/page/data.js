// Unpacks the embedded data. Each piece of code is there once, and each point has only figures.
import { byId } from "./dom.js";

/** @type {Page} */
export const PAGE = JSON.parse(byId("data").textContent ?? "");

/** @param {PackedSubject} packed @returns {Subject} */
function unpackSubject([kindIndex, fileIndex, line, last, nameIndex, share, source = ""]) {
  const kind = PAGE.kinds[kindIndex];
  const file = PAGE.files[fileIndex];
  const name = PAGE.names[nameIndex];
  const lines = last > line ? `${line}-${last}` : line;
  const label =
    { line: `${file?.label}:${lines}`, range: `${file?.label}:${lines}`, file: file?.label }[
      kind
    ] ?? name;
  const key =
    { function: `${name}()${file?.label ?? ""}`, thread: `thread:${name}` }[kind] ?? label;
  const text =
    kind === "line" || kind === "range" ? (file?.text?.[line - 1]?.trim() ?? source) : "";
  return { kind, file, line, last, name, share, label, key, source: text };
}

/** The hottest lines come first. */
export const SUBJECTS = PAGE.subjects.map(unpackSubject);
export const SUBJECT_OF_KEY = new Map(SUBJECTS.map((subject) => [subject.key, subject]));

/** @param {SourceFile | undefined} file @param {number} line */
export function subjectOfLine(file, line) {
  return file && SUBJECT_OF_KEY.get(`${file.label}:${line}`);
}

/** Doubts that every figure has are said once, as a warning. @param {Outcome} outcome */
function sharedDoubts({ figures, warnings }) {
  const said = warnings.map((index) => PAGE.warning_texts[index]);
  return PAGE.doubts.filter(
    (text, bit) =>
      said.includes(text) && figures.every((each) => ((each[5]?.doubts ?? 0) >> bit) & 1),
  );
}

/** @param {PackedFigure} packed @param {string[]} shared @returns {Figure} */
function unpackFigure([subject, value, low, high, verdict, more = {}], shared) {
  return {
    subject: SUBJECTS[subject],
    value,
    low,
    high,
    verdict: PAGE.verdicts[verdict],
    doubts: PAGE.doubts.filter(
      (text, bit) => ((more.doubts ?? 0) >> bit) & 1 && !shared.includes(text),
    ),
    experiments: more.experiments ?? 0,
    atMost: Boolean(more.at_most),
    folded: Boolean(more.folded),
    curve: more.curve ?? [
      [0, 0, 0, 0],
      [50, value, low, high],
    ],
  };
}

/** @type {Map<Outcome, Map<Subject, Figure>>} */
const UNPACKED = new Map();

/** Best first within each kind. @param {Outcome | undefined} outcome @returns {Map<Subject, Figure>} */
export function figuresOf(outcome) {
  if (!outcome) return new Map();
  const known = UNPACKED.get(outcome);
  if (known) return known;
  const shared = sharedDoubts(outcome);
  const figures = new Map(
    outcome.figures.map((each) => unpackFigure(each, shared)).map((each) => [each.subject, each]),
  );
  UNPACKED.set(outcome, figures);
  return figures;
}

/** @param {View} view @param {string} kind */
export function figuresOfKind(view, kind) {
  return [...view.figures.values()].filter(({ subject }) => subject.kind === kind);
}

/** "throughput", "mean", "p99" and so on. @param {Outcome} outcome */
export function measureOf(outcome) {
  return outcome.kind === "throughput" ? outcome.kind : outcome.metric;
}

/** Why a sampled line has no figure. @param {View} view @param {Subject} subject */
export function absence({ outcome }, subject) {
  if (!outcome) return "no prediction";
  if (outcome.omitted) return "left out";
  const mean = PAGE.outcomes.find(
    (other) => other.name === outcome.name && measureOf(other) === "mean",
  );
  return outcome.kind === "flow" && figuresOf(mean).has(subject) ? "too few requests" : "untested";
}
