#!/usr/bin/env python3
"""Checks that `causal hotspots` and `perf report` give functions the same shares of time.

Exits with 0 if a chi-squared test at the 1% level finds no difference beyond sampling error.
"""
import argparse
import json
import math
import re
import tempfile
from pathlib import Path

from harness import BENCH, ROOT, Table, compile_program, exit_with, run

FUNCTIONS = ("sort", "checksum", "count_digits", "generate")
CHI_SQUARED_LIMIT = 11.34  # 99th percentile, at three degrees of freedom


def perf_samples(program: Path, seconds: float) -> dict[str, int]:
    data = program.with_name("perf.data")
    run(["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", "999", "-o", data,
         program], seconds)
    report = run(["perf", "report", "-i", data, "--stdio", "--fields", "sample,symbol"])
    # perf keeps the suffix of a specialised copy, such as sort.part.0.
    rows = re.findall(r"^ *(\d+) +\[\.\] (\w+)", report, re.MULTILINE)
    return {name: sum(int(count) for count, symbol in rows if symbol == name) for name in FUNCTIONS}


def causal_samples(causal: Path, program: Path, seconds: float) -> dict[str, int]:
    profile = program.with_name("profile.causal")
    run([causal, "run", "-o", profile, "---", program], seconds)
    rows = json.loads(run([causal, "hotspots", "--json", profile]))["hotspots"]
    # Inclusive, because perf counts what is inlined as the function's own. These call nothing else.
    return {name: sum(row["inclusive"]["samples"] for row in rows if row["function"] == name)
            for name in FUNCTIONS}


def compare(ours: dict[str, int], theirs: dict[str, int], markdown: bool) -> bool:
    our_total, their_total = sum(ours.values()), sum(theirs.values())
    table = Table({"Function": 12, "causal": 6, "perf": 6, "Difference": 0, "95% error": 0},
                  markdown)
    chi_squared = 0.0
    for name in FUNCTIONS:
        our_share, their_share = ours[name] / our_total, theirs[name] / their_total
        pooled = (ours[name] + theirs[name]) / (our_total + their_total)
        scale = pooled * (1 / our_total + 1 / their_total)
        chi_squared += (our_share - their_share) ** 2 / scale
        table.row(name, f"{our_share:.1%}", f"{their_share:.1%}",
                  f"{100 * (our_share - their_share):+.1f}",
                  f"{196 * math.sqrt(scale * (1 - pooled)):.1f}")
    print(f"\n{our_total} and {their_total} samples; chi-squared {chi_squared:.1f}, "
          f"limit {CHI_SQUARED_LIMIT}")
    return chi_squared <= CHI_SQUARED_LIMIT


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--causal", type=Path, default=ROOT / "build/cli/causal")
    parser.add_argument("--seconds", type=float, default=10, help="for each profiler")
    parser.add_argument("--markdown", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = compile_program(BENCH / "programs/text_statistics.c", Path(folder) / "program",
                                  f"-I{ROOT}/include")
        return compare(causal_samples(options.causal, program, options.seconds),
                       perf_samples(program, options.seconds), options.markdown)


if __name__ == "__main__":
    exit_with(main)
