"""Made-up profiles with known answers, for the tests of reports."""
import hashlib
import json
import random

MS = 1_000_000
SOURCE = """\
static void parse(struct item *item) {
  item->tree = build_tree(item->text);
}
static void compress_log(void) {
  deflate(&log_stream, Z_NO_FLUSH);
}
static void poll_queue(void) {
  pthread_mutex_lock(&queue.lock);
}
static void handle(struct item *item) {
  parse(item);
  checksum(item);
}
int main(void) {
  for (;;) handle(next_item());
}
"""


class Profile:
    """One run of ten seconds."""

    def __init__(self, path, text=SOURCE, command=("./app", "--fast")):
        path.write_text(text)
        self.text = text.splitlines()
        self.command = command
        self.random = random.Random(1)
        self.tables = {name: [] for name in
                       ["files", "frames", "stacks", "targets", "points", "notes", "samples"]}
        self.indices, self.effects, self.experiments = {}, [], []
        self.add("files", [str(path), hashlib.sha256(text.encode()).hexdigest()])

    def add(self, table, row):
        index = self.indices.setdefault((table, *row), len(self.tables[table]))
        if index == len(self.tables[table]):
            self.tables[table].append(row)
        return index

    def stack(self, frames):
        """`frames` go from the root, each a function and its line, or 0 for library code."""
        stack = None
        for function, line in frames:
            frame = [function, 0 if line else None, line, None, "0", bool(line), False, False]
            stack = self.add("stacks", [stack, self.add("frames", frame)])
        return stack

    def samples(self, frames, count, state="user"):
        self.add("samples", [self.stack(frames), None, None, state, "0", count, count * MS])

    def line(self, frames, count, saves, doubts=0):
        """A line that saves the fraction `saves` of the time if halved."""
        self.samples(frames, count)
        function, line = [frame for frame in frames if frame[1]][-1]
        target = self.add("targets", ["line", 0, line, function, self.text[line - 1], count,
                                      count * MS, count * MS])
        self.effects.append((target, saves, count / 10_000, doubts))

    def point(self, name, kind="throughput"):
        self.add("points", [name, kind, 10_000, 0 if kind == "throughput" else 10_000])

    def experiment(self, target, speedup, saves, share, doubts):
        """The second point feels half of each effect."""
        measurements = [
            [point, 50, int(50 * MS * (1 - saves * speedup / 50 / (point + 1)
                                       + self.random.gauss(0, 0.004))),
             50 * MS, int(50 * MS * share * speedup / 100)]
            for point in range(len(self.tables["points"]))]
        self.experiments.append(
            [target, speedup, len(self.experiments) * 50 * MS, doubts, measurements])

    def test_lines(self, rounds=6, speedups=(25, 50, 75, 100)):
        for _ in range(rounds):
            for target, *effect in self.effects:
                self.experiment(None, 0, 0, 0, 0)
                for speedup in speedups:
                    self.experiment(target, speedup, *effect)

    def write(self, path, launches=1):
        records = [{"format": "causal", "version": 1, "type": "run", "command": self.command,
                    "origin": "causal", "host": "host", "directory": "/", "started_unix_ns": 1,
                    "times_unknown": False, "sample_weight": 1000 * MS}]
        records += [{"type": name, "first": 0, "rows": rows} for name, rows in self.tables.items()]
        records += [{"type": "experiments", "rows": self.experiments},
                    {"type": "totals", "launches": launches, "wall_ns": 10_000 * MS,
                     "slowdown_ns": 800 * MS, "sampling_ns": 200 * MS, "conductor_ns": 50 * MS,
                     "dropped_samples": 7, "sampler": "perf", "finished": True}]
        path.write_text("".join(json.dumps({**record, "run": "a"}) + "\n" for record in records))


def server(folder, points=(("item", "throughput"),), doubts=0):
    """The hottest line, 5, has no effect; 2 is the best, then 12; 8 is harmful."""
    profile = Profile(folder / "app.c")
    profile.line([("main", 15), ("handle", 11), ("parse", 2), ("malloc", 0)], 2000, 0.2, doubts)
    profile.line([("start_thread", 0), ("compress_log", 5), ("deflate", 0)], 6000, 0)
    profile.line([("start_thread", 0), ("poll_queue", 8)], 1200, -0.05)
    profile.line([("main", 15), ("handle", 12)], 800, 0.08)
    profile.samples([("start_thread", 0), ("poll_queue", 8), ("futex_wait", 0)], 300, "wait")
    for point in points:
        profile.point(*point)
    profile.test_lines(6 if points else 0)
    profile.write(folder / "profile.causal")
    return profile


def function_level(folder):
    """One thread. `main` and `handle` only pass through to `parse` and `checksum`."""
    profile = Profile(folder / "app.c")
    profile.samples([("main", 15), ("handle", 11), ("parse", 2)], 7000)
    profile.samples([("main", 15), ("handle", 12), ("checksum", 5)], 3000)
    for name, line, count in [("main", 15, 10_000), ("handle", 11, 10_000), ("parse", 2, 7000),
                              ("checksum", 5, 3000)]:
        target = profile.add("targets", ["function", 0, line, name, "", count, count * MS,
                                         count * MS])
        profile.effects.append((target, count / 20_000, count / 10_000, 0))
    profile.point("item")
    profile.test_lines(speedups=(25, 50))
    profile.write(folder / "profile.causal")


def with_wild_figures(folder):
    """A Coz profile. Lines 2 and 3 were tested once, at 1%, so their figures are mostly noise."""
    windows = [(1, speedup, 1 - speedup * 0.4) for speedup in [0, 0.5] * 8]
    windows += [(2, 0, 1), (2, 0.01, 0.9), (3, 0, 1), (3, 0.01, 50)]
    noise = random.Random(1)
    (folder / "profile.coz").write_text("".join(
        f"experiment\tselected=a.c:{line}\tspeedup={speedup}"
        f"\tduration={int(1e9 * (seconds + noise.gauss(0, 0.02)))}"
        "\tselected-samples=100\nthroughput-point\tname=item\tdelta=100\n"
        for line, speedup, seconds in windows))


def add_flow(path):
    """Makes the first point a flow of two steps."""
    times = [100 * MS, 400, 100]
    record = {"type": "flows", "run": "a", "unnamed": 0, "flows": [[0, 0, 0, 0, times]],
              "steps": [[0, "(begin)", 0, 0, [0], times], [0, "parse", 100, 0, times, times]],
              "links": [[0, 1, 100]],
              "slowest": [[0, 0, 10 * MS, 0,
                           [[0, 1, 1, 0, 0, MS], [1, 1, 2, 7 * MS, 6 * MS, 3 * MS]]]]}
    with path.open("a") as file:
        print(json.dumps(record), file=file)
