"""Made-up profiles with exact answers, for the tests of hotspots, annotate and diff."""
import hashlib
import json
import random

MS = 1_000_000
SOURCE = """\
static int hash(const char *text) {
\treturn crc(text);
}
static void parse(struct item *item) {
  item->key = hash(item->text);
  if (item->child) parse(item->child);
  scan(item);
}
""" + "// filler\n" * 20 + """\
static void flush(void) {
  pthread_mutex_lock(&lock);
  write(log, buffer, size);
  usleep(10);
}
int main(void) {
  for (;;) parse(next_item());
}
"""


class Run:
    """A sample is a millisecond. A stack reads "main:35;hash:2i;write": `i` marks an inlined
    frame, `k` before a name the kernel, and a frame without a line is in a library."""

    def __init__(self, folder, build="one", started=1, host="host", command=("./app",)):
        self.source = folder / "app.c"
        self.source.write_text(SOURCE)
        self.header = {"format": "causal", "version": 1, "type": "run", "command": command,
                       "origin": "causal", "host": host, "directory": "/",
                       "started_unix_ns": started, "times_unknown": False,
                       "sample_weight": 1000 * MS}
        self.id = f"{build}-{started}"
        self.tables = {name: [] for name in ["modules", "files", "frames", "stacks", "threads",
                                             "targets", "points", "samples"]}
        self.experiments, self.effects = [], []
        self.add("modules", [str(folder / "app"), build, True, True, True])
        self.add("modules", ["/lib/libc.so.6", "libc", False, False, False])
        self.add("files", [str(self.source), hashlib.sha256(SOURCE.encode()).hexdigest()])

    def add(self, table, row):
        if row not in self.tables[table]:
            self.tables[table].append(row)
        return self.tables[table].index(row)

    def frame(self, text):
        if text.startswith("k "):
            return [text[2:], None, 0, None, "0", False, False, True]
        function, _, line = text.rpartition(":")
        if not line.rstrip("i").isdigit():
            return [text, None, 0, 1, "0", False, False, False]
        return [function, 0, int(line.rstrip("i")), 0, "0", True, line.endswith("i"), False]

    def samples(self, frames, count, state="user", thread=(7, "main"), lock=0):
        stack = None
        for text in frames.split(";"):
            stack = self.add("stacks", [stack, self.add("frames", self.frame(text))])
        self.add("samples", [stack, self.add("threads", [7, *thread]), None, state, f"{lock:x}",
                             count, count * MS])

    def test(self, function, line, count, saves):
        """Halving this line, which has `count` samples, saves the fraction `saves`."""
        target = self.add("targets", ["line", 0, line, function, SOURCE.splitlines()[line - 1],
                                      count, count * MS, count * MS])
        self.effects.append((target, saves, count))

    def measure(self, name="item", kind="throughput", period=MS, visits=1000):
        point = self.add("points", [name, kind, visits, 0 if kind == "throughput" else visits])
        noise = random.Random(self.id)
        for _ in range(12):
            for target, saves, count in self.effects:
                for speedup in (0, 50, 100):
                    wall = 50 * period
                    cost = int(wall * (1 - saves * speedup / 50 + noise.gauss(0, 0.004)))
                    credit = 50 * count * MS * speedup // 100 // visits
                    self.experiments.append([target if speedup else None, speedup,
                                             len(self.experiments) * wall, 0,
                                             [[point, 50, cost, wall, credit]]])

    def append_to(self, path):
        records = [self.header,
                   *({"type": name, "first": 0, "rows": rows}
                     for name, rows in self.tables.items()),
                   {"type": "experiments", "rows": self.experiments},
                   {"type": "totals", "launches": 1, "wall_ns": 1000 * MS, "slowdown_ns": 0,
                    "sampling_ns": 0, "conductor_ns": 0, "dropped_samples": 0, "sampler": "perf",
                    "finished": True}]
        with path.open("a") as file:
            file.writelines(json.dumps({**record, "run": self.id}) + "\n" for record in records)


def parser(folder, **options):
    """1,000 samples on the CPU. `flush` is in a thread of its own, and does not matter."""
    run = Run(folder, **options)
    writer = (8, "writer")
    run.samples("main:35;parse:5;hash:2i", 300)
    run.samples("main:35;parse:6;parse:6;parse:5;hash:2i", 100)
    run.samples("main:35;parse:7;scan", 150)
    run.samples("main:35;parse:0", 50)
    run.samples("start_thread;flush:31;write", 300, "kernel", writer)
    run.samples("start_thread;flush:31;write;k vfs_write", 100, "kernel", writer)
    run.samples("start_thread;flush:30;pthread_mutex_lock", 60, "wait", writer, 0x4040)
    run.samples("main:35;parse:7;pthread_mutex_lock", 20, "wait", lock=0x4040)
    run.samples("start_thread;flush:32;usleep", 20, "sleep", writer)
    run.test("hash", 2, 400, 0.2)
    run.test("parse", 7, 150, 0.075)
    run.test("flush", 31, 400, 0)
    run.measure()
    return run


def by(key, rows):
    return {row[key]: row for row in rows}


def prose(text):
    """Undoes wrapping."""
    return " ".join(text.split())
