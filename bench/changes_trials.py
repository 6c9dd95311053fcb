"""Profiles and times the builds of one load. What a folder already holds is not measured again."""
import argparse
import json
import re
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from changes_builds import FAST, SLOW, linked
from changes_loads import ROUNDS_WITHOUT_END, TIMED_ROUNDS, Change, Load, Start
from harness import Command, Figure, RunFailed, real_speedup, run

SAMPLED_PAIRS = 4


def file_name(*words: str) -> str:
    return re.sub(r"\W+", "-", " ".join(words))


class Trials:
    """The program `before` lacks all of its load's changes, and `after` has one of them."""

    def __init__(self, load: Load, options: argparse.Namespace, scratch: Path) -> None:
        self.load, self.options, self.scratch = load, options, scratch
        self.folder: Path = options.keep or scratch

    def command(self, lacking: Sequence[Change], rounds: int) -> Command:
        levels = {file: SLOW if change in lacking else FAST
                  for change in self.load.changes if lacking for file in change.files}
        return self.load.command(Start(
            [linked(binary, levels) for binary in self.load.binaries],
            [word for change in lacking for word in change.setting], rounds, self.scratch))

    def others(self, change: Change) -> list[Change]:
        return [other for other in self.load.changes if other != change]

    def build(self) -> None:
        for lacking in ((), self.load.changes, *map(self.others, self.load.changes)):
            self.command(lacking, 1)

    def profile(self, name: str, lacking: Sequence[Change], seconds: float,
                options: Command) -> Path:
        path = self.folder / f"{file_name(self.load.name, name)}.causal"
        if not path.exists():
            draft = self.scratch / path.with_suffix(".draft").name
            run([self.options.tool, "run", "-o", draft, "--duration", str(seconds), *options, "---",
                 *self.command(lacking, ROUNDS_WITHOUT_END)], seconds)
            path.write_bytes(draft.read_bytes())
        return path

    def usual(self) -> Path:
        return self.profile("usual", (), self.options.seconds, self.options.options)

    def before(self) -> Path:
        return self.profile("before", self.load.changes, self.options.seconds, self.options.options)

    def time(self, lacking: Sequence[Change]) -> float:
        command = self.command(lacking, 1 if self.load.read_time else TIMED_ROUNDS)
        start = time.monotonic()
        output = run(command)
        return self.load.read_time(output) if self.load.read_time else time.monotonic() - start

    def real_gain(self, change: Change) -> Figure:
        path = self.folder / f"{file_name(self.load.name, change.label)}.json"
        if not path.exists():
            path.write_text(json.dumps(real_speedup(
                lambda: self.time(self.load.changes), lambda: self.time(self.others(change)),
                self.options.pairs, 2 * self.options.pairs)))
        return Figure(*json.loads(path.read_text()))

    def stacks(self, profile: Path) -> list[tuple[list[str], int]]:
        folded = run([self.options.tool, "export", "--format", "folded", profile])
        rows = [line.rpartition(" ") for line in folded.splitlines()]
        if not rows:
            raise RunFailed(f"{profile} has no samples")
        return [(stack.split(";"), int(count)) for stack, _, count in rows]

    def functions(self, change: Change) -> list[str]:
        """Those of the change that were sampled before it."""
        names = {name for stack, _ in self.stacks(self.before()) for name in stack}
        return sorted(filter(re.compile(change.functions).fullmatch, names))

    def share(self, profile: Path, change: Change) -> float:
        """The part of all samples that fell in the change's functions, or in what they call."""
        stacks, matches = self.stacks(profile), re.compile(change.functions).fullmatch
        return (sum(count for stack, count in stacks if any(map(matches, stack)))
                / sum(count for _, count in stacks))

    def odds(self, change: Change, lacking: Sequence[Change], name: str) -> float:
        """The time of the change's code against that of the rest, from samples alone."""
        share = self.share(self.profile(f"{name} {change.label}", lacking,
                                        self.options.sample_seconds, ["--speedups", "0"]), change)
        return share / (1 - share)

    def speedup(self, change: Change) -> Figure:
        """The percent of its time that the changed code lost. The rest of the program does the
        same work in both builds, so it serves as a clock that drifts with the machine."""
        speedups = []
        for pair in range(SAMPLED_PAIRS):
            before = self.odds(change, self.load.changes, f"before {pair}")
            if not before:
                raise RunFailed(f"no sample fell in {change.functions}")
            after = self.odds(change, self.others(change), f"after {pair}")
            speedups.append(100 * (1 - after / before))
        return Figure(max(0, statistics.mean(speedups)),
                      statistics.stdev(speedups) / SAMPLED_PAIRS ** 0.5)
