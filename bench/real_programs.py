#!/usr/bin/env python3
"""Check that real programs give the same results under `causal run` as without it.

Each runs in a fresh folder, once bare and once profiled. Its output and exit status must match,
and the profile must hold samples. None has a progress point, and the report must say so. A program
that is not installed is skipped. CPython's tests come from Debian's libpython3-testsuite.
"""
import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import BENCH, Command, RunFailed, Table, exit_with, run

PYTHON = "/usr/bin/python3"
SOURCES = BENCH / "programs"
GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": "/dev/null",
                **{f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER")
                   for field, value in [("NAME", "test"), ("EMAIL", "test@example.com"),
                                        ("DATE", "2020-01-01T00:00:00Z")]}}


class Program(NamedTuple):
    probe: Command  # succeeds if the program is installed
    command: Command
    result: Callable[[str], str] = str  # the part of the output that must not change


def outcomes_of_tests(output: str) -> str:
    """The totals of each unittest run, without the time that it took."""
    return "\n".join(re.findall(r"^(?:Ran \d+ tests|OK\b.*|FAILED.*)", output, re.MULTILINE))


def python_tests(name: str) -> Program:
    return Program([PYTHON, "-c", f"import test.{name}"], [PYTHON, "-m", "test", "-v", name],
                   outcomes_of_tests)


def shell(tool: str, script: str) -> Program:
    return Program([tool, "--version"], ["sh", "-ec", script])


PROGRAMS = {
    "git": shell("git", """git init -q -b main .
        for round in 1 2 3 4 5; do
          sed -i "s/+ /+ $round + /" unit*.c; git add .; git commit -qm "Round $round"
        done
        git gc -q --aggressive; git fsck; git clone -q --no-local . copy
        git -C copy log -p | git hash-object --stdin; git rev-parse HEAD"""),
    "make": shell("make", "make -s -j4 CFLAGS=-O2 $(ls unit*.c | sed s/c$/o/); cksum unit*.o"),
    "xz": shell("xz", "xz -T2 -3 --block-size=1M words; cksum words.xz; xz -dc words.xz | cksum"),
    "node": Program(["node", "--version"], ["node", SOURCES / "workers.js"]),
    "java": Program(["javac", "--version"], ["java", SOURCES / "Workers.java"]),
    **{name: python_tests(name) for name in ("test_threading", "test_signal", "test_subprocess")},
}


def write_inputs(folder: Path) -> None:
    draw = random.Random(1)
    words = [f"{draw.getrandbits(32):x}" for _ in range(5000)]
    (folder / "words").write_text(" ".join(draw.choices(words, k=600_000)))
    for unit in range(12):
        (folder / f"unit{unit}.c").write_text("".join(
            f"int f{i}(int n) {{ int s = 0; while (n--) s = s * {i + unit} + n; return s; }}\n"
            for i in range(80)))


def run_in_fresh_folder(program: Program, prefix: Command) -> tuple[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        start = time.monotonic()
        # A shell ignores SIGINT in its background jobs, which CPython's tests cannot bear.
        output = run(["env", "--default-signal", "-C", folder, *prefix, *program.command], 120,
                     GIT_SETTINGS)
        return program.result(output), time.monotonic() - start


def is_installed(program: Program) -> bool:
    return bool(shutil.which(program.probe[0])) and not subprocess.run(
        program.probe, capture_output=True, check=False).returncode


def compare(program: Program, causal: Path, options: list[str]) -> list[str]:
    bare, bare_seconds = run_in_fresh_folder(program, [])
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile.causal"
        profiled, seconds = run_in_fresh_folder(
            program, [causal, "run", "-o", profile, *options, "---"])
        report = json.loads(subprocess.run([causal, "report", "--json", profile],
                                           capture_output=True, check=False).stdout or "{}")
    samples = report.get("samples", 0)
    if not bare or profiled != bare:
        verdict = "different"
    elif not samples:
        verdict = "no samples"
    elif not any("No progress point" in warning for warning in report["warnings"]):
        verdict = "unexplained"
    else:
        verdict = "same"
    return [verdict, f"{bare_seconds:.1f}", f"{seconds:.1f}", str(samples)]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causal", type=Path, help="path of the causal command")
    parser.add_argument("--only", default="", help="regular expression on program names")
    parser.add_argument("--options", default="", help="more options for `causal run`, as one word")
    parser.add_argument("--markdown", action="store_true", help="print a Markdown table")
    arguments = parser.parse_args()
    names = [name for name in PROGRAMS if re.search(arguments.only, name)]
    if not names:
        parser.error(f"no program matches; there are {', '.join(PROGRAMS)}")

    table = Table({"Program": 15, "Result": 13, "Bare, s": 0, "Profiled, s": 0, "Samples": 0},
                  arguments.markdown)
    passed = True
    for name in names:
        if not is_installed(PROGRAMS[name]):
            table.row(name, "not installed")
            continue
        try:
            cells = compare(PROGRAMS[name], arguments.causal.resolve(), arguments.options.split())
        except RunFailed as error:
            cells = [f"failed: {error}"]
        table.row(name, *cells)
        passed &= cells[0] == "same"
    return passed


if __name__ == "__main__":
    exit_with(main)
