// The data that page_data.c embeds, and what the tabs are built from. Figures are percent.

interface Estimate {
  program_speedup: number;
  low: number;
  high: number;
}

interface CallerChain {
  share: number;
  frames: { function: string; location: string }[];
}

interface Line {
  location: string;
  label: string;
  kind: "line" | "function";
  file: string;
  line: number;
  function: string;
  source: string;
  share: number;
  experiments: number;
  impact: Estimate;
  verdict: string;
  summary: string;
  doubts: { code: string; text: string }[];
  curve: (Estimate & { line_speedup: number })[];
  callers: CallerChain[];
}

interface Point {
  name: string;
  kind: "throughput" | "latency" | "flow";
  metric: string;
  summary: string;
  advice: string;
  visits: number;
  experiments: number;
  baseline_ns: number | null;
  lines: Line[];
}

/** What `causal report --json` prints. */
interface Findings {
  summary: string;
  points: Point[];
  hottest: {
    location: string | null;
    label: string;
    function: string;
    source: string;
    share: number;
  }[];
  samples: number;
  dropped_samples: number;
  overhead: { experiments: number; sampling: number; conductor: number } | null;
  command: string[];
  wall_ns: number;
  warnings: string[];
}

interface FlameLabel {
  kind: "function" | "line" | "kernel";
  name: string;
  location?: string;
}

interface SourceFile {
  path: string;
  /** Only if it is the text that was profiled; otherwise there is a warning. */
  text?: string[];
  warning?: string;
  lines: { line: number; share: number; source: string }[];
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
  report: Findings;
  other_metrics: Findings[];
  flame: {
    labels: FlameLabel[];
    /** The root first, and a parent before its children. Times are inclusive. */
    nodes: [parent: number, label: number, onCpuNs: number, offCpuNs: number][];
    /** If not 0, the times are only counts of samples, multiplied by this. */
    sample_weight: number;
  };
  files: SourceFile[];
  flows: { flows: Flow[]; warnings: string[] };
}

interface View {
  page: Page;
  point: Point | undefined;
  warnings: string[];
  /** The line to bring into view. */
  line: Line | undefined;
  linesByLocation: Map<string, Line>;
  axis: { low: number; high: number; step: number };
  open(tab: string, line?: Line): void;
  /** Runs `action` once the tab's elements are in the document. */
  whenShown(action: () => void): void;
}
