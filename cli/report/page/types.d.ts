// The data that data/page.c embeds, and what the tabs are built from. Figures are percent.
// An index of -1 means none.

interface Estimate {
  value: number;
  low: number;
  high: number;
}

interface SourceFile {
  path: string;
  label: string;
  sampled?: boolean;
  /** Only if it is the text that was profiled; otherwise `missing` says why not. */
  text?: string[];
  missing?: string;
}

type PackedSubject = [
  kind: number,
  file: number,
  line: number,
  last: number,
  name: number,
  share: number,
  source?: string,
];

/** A piece of code that can have a figure. */
interface Subject {
  kind: string;
  file: SourceFile | undefined;
  line: number;
  /** Of a range; otherwise 0. */
  last: number;
  name: string;
  share: number;
  source: string;
  label: string;
  /** What the address calls it. */
  key: string;
}

type Curve = [speedup: number, value: number, low: number, high: number][];

type PackedFigure = [
  subject: number,
  value: number,
  low: number,
  high: number,
  verdict: number,
  more?: {
    doubts?: number;
    experiments?: number;
    at_most?: boolean;
    folded?: boolean;
    curve?: Curve;
  },
];

/** What halving a subject saves. */
interface Figure extends Estimate {
  subject: Subject;
  verdict: string;
  doubts: string[];
  /** Its own; with none, it rests on its group's. */
  experiments: number;
  atMost: boolean;
  /** A function that only passes through. */
  folded: boolean;
  curve: Curve;
}

interface Frame {
  file?: SourceFile;
  line: number;
  name: string;
  inScope: boolean;
  kernel: boolean;
}

interface Call {
  index: number;
  caller: Call | undefined;
  frame: Frame;
  /** The innermost call in scope, perhaps itself. */
  owner: Call | undefined;
}

/** Time as the models see it. Time of one class is alike to every model; -1 is unknown to them. */
interface Timing {
  class: number;
  samples: number;
  measuredNs: number;
  ownNs: number;
  /** Only for a target's total: in how many runs it has one. */
  copies?: number;
}

/** The samples of one stack. */
interface Row extends Timing {
  call: Call;
  thread: Thread | undefined;
  state: "cpu" | "sleep" | "wait";
  ns: number;
}

interface Thread {
  name: string;
  count: number;
  cpu_ns: number;
  sleep_ns: number;
  wait_ns: number;
}

interface Wait {
  waiter: number;
  /** Threads that wait for the same lock. */
  rival: number;
  file: number;
  line: number;
  call: string;
  ns: number;
}

/** The errors are a signed byte for each draw, in base 64. */
type PackedUncertain = [value: number, unit?: number, errors?: string];

interface Limit {
  bends: [straight: PackedUncertain, gained: PackedUncertain][];
  /** For each class, "w" if it is within the limit's code, and "s" if it is slack beside it. */
  roles: string;
  relief: number;
  onward: PackedUncertain;
}

/** See analysis/predict/model.h. */
interface Model {
  /** For each class; 0 if unknown. */
  criticalities: (PackedUncertain | 0)[];
  limits: Limit[];
  /** For each class, the share of the cost that is a nanosecond of it. */
  weights: number[];
  is_work: boolean;
  is_throughput: boolean;
  grouped: boolean;
  imported: boolean;
  has_errors: boolean;
  /** A larger gain may meet a bend that nothing has looked for. */
  sure_up_to: number;
}

/** A point, and one of its metrics. */
interface Outcome {
  name: string;
  kind: "throughput" | "latency" | "flow";
  metric: string;
  summary: string;
  advice: string;
  reasons: string[];
  method: string;
  visits: number;
  experiments: number;
  baseline_ns: number | null;
  warnings: number[];
  /** The kind of subject that its ranking is of. */
  ranks: string;
  figures: PackedFigure[];
  /** Figures for which the page has no room. */
  omitted: number;
  model: Model | null;
  /** The threads that each of the page's waits is for. */
  awaited: number[];
}

/** Null where there were too few to tell. */
type Durations = Record<"mean_ns" | "p50_ns" | "p90_ns" | "p99_ns", number | null>;

interface FlowStep {
  name: string;
  count: number;
  waiting: Durations;
  running: Durations;
  waiting_share: number;
  running_share: number;
  next: { step: string | null; share: number }[];
  lines: { location: string | null; function: string; share: number }[];
}

interface SlowFlow {
  latency_ns: number;
  steps: { name: string; start_ns: number; waiting_ns: number; running_ns: number }[];
  omitted_steps: number;
}

/** An entry of what `causal flows --json` prints. */
interface Flow {
  name: string;
  ends: number;
  latency: Durations;
  steps: FlowStep[];
  slowest: SlowFlow[];
}

interface Page {
  summary: string;
  command: string[];
  runs: string;
  samples: number;
  dropped_samples: number;
  wall_ns: number;
  overhead: { experiments: number; sampling: number; conductor: number; total?: number } | null;
  warnings: number[];
  warning_texts: string[];
  kinds: string[];
  verdicts: string[];
  doubts: string[];
  names: string[];
  files: SourceFile[];
  /** The first `hot_subjects` are ranked by share. */
  subjects: PackedSubject[];
  hot_subjects: number;
  outcomes: Outcome[];
  tree: {
    frames: [file: number, line: number, name: number, kernel: number][];
    calls: [caller: number, frame: number][];
    rows: [
      call: number,
      thread: number,
      state: number,
      ns: number,
      index?: number,
      samples?: number,
      measuredNs?: number,
      ownNs?: number,
    ][];
    totals: [subject: number, index: number, samples: number, measuredNs: number, copies: number][];
    /** If not 0, the times are only counts of samples, multiplied by this. */
    sample_weight: number;
  };
  threads: Thread[];
  waits: Wait[];
  flows: { flows: Flow[]; warnings: string[] };
}

interface Axis {
  low: number;
  high: number;
  step: number;
}

interface View {
  outcome: Outcome | undefined;
  figures: Map<Subject, Figure>;
  /** The outcome's ranking, best first. */
  ranked: Figure[];
  axis: Axis;
  /** Says what to scroll to and focus, once the tab's elements are in the document. */
  focusOn(find: () => Element | null | undefined): void;
}
