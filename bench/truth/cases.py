"""The cases in this folder's tables, and what really happens in each."""
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness import Command, Figure, real_speedup
from profilers import Question, Workload
from programs import HERE, build, find_source, locate, parts


class Case(NamedTuple):
    group: str
    source: Path
    argument: str
    line: str
    speedup: int
    point: str
    metric: str

    def __str__(self) -> str:
        words = [self.group, self.source.stem, self.argument, self.line, str(self.speedup)]
        return " ".join([*words, self.metric]).strip()

    def workload(self, folder: Path, flags: Command) -> Workload:
        plain = build(self.source, folder, flags, [self.argument] if self.argument != "-" else [])
        return plain._replace(env={"TRUTH_METRIC": self.metric} if self.metric else {})

    def question(self) -> Question:
        return Question(locate(self.source, self.line), self.speedup, self.point, self.metric)


def read_cases(tables: Iterable[Path], only: str) -> list[Case]:
    cases = []
    for table in tables:
        for text in table.read_text().splitlines():
            if not text or text.startswith("#"):
                continue
            group, program, argument, line, speedup, point, *metric = text.split("\t")
            if re.search(only, f"{group} {program} {argument} {line}"):
                cases.append(Case(group, find_source(program, table.resolve().parent), argument,
                                  line, int(speedup), point, "".join(metric)))
    return cases


class Reality:
    """Times real speedups. A cache file keeps each until its program's source changes."""

    def __init__(self, cache: Path | None, pairs: int, seconds: float) -> None:
        self.cache, self.pairs, self.seconds = cache, pairs, seconds
        self.known = json.loads(cache.read_text()) if cache and cache.exists() else {}

    def speedup(self, case: Case, workload: Workload) -> Figure:
        text = b"".join(path.read_bytes() for path in [HERE / "truth.h", *parts(case.source)])
        key = f"{case} {hashlib.sha256(text).hexdigest()[:12]}"
        if key not in self.known:
            shrink = f"{case.line.removesuffix('()')}={case.speedup}"
            self.known[key] = real_speedup(lambda: workload.time(self.seconds),
                                           lambda: workload.time(self.seconds, TRUTH_SHRINK=shrink),
                                           self.pairs, 5 * self.pairs)
            if self.cache:
                self.cache.write_text(json.dumps(self.known, indent=1))
        return Figure(*self.known[key])
