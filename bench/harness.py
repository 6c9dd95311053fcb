"""What all the benchmarks share: running commands, timing a real change, and printing tables."""
import os
import shlex
import signal
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent

Command = Sequence[str | Path]


class RunFailed(Exception):
    """A command failed, or did not give the answer asked of it."""


class Figure(NamedTuple):
    value: float
    error: float  # one standard error


def use_two_cores() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


def run(command: Command, seconds: float = 10, env: Mapping[str, str] | None = None) -> str:
    """Returns the standard output. TRUTH_SECONDS tells the program how long to run."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, env={**os.environ, "TRUTH_SECONDS": str(seconds), **(env or {})},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, errors="replace", start_new_session=True) as process:
        try:
            output, errors = process.communicate(timeout=seconds * 5 + 20)
        except subprocess.TimeoutExpired:
            raise RunFailed(f"{shlex.join(words)} timed out") from None
        finally:
            with suppress(ProcessLookupError):  # whatever it left behind would skew the next run
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise RunFailed(f"{shlex.join(words)} ended with {process.returncode}: {errors.strip()}")
    return output


def compile_program(source: Path, output: Path, *flags: str | Path) -> Path:
    compiler = "g++" if source.suffix == ".cc" else "gcc"
    run([compiler, "-O2", "-g", "-pthread", source, "-o", output, *flags], 60)
    return output


def median(values: Sequence[float]) -> Figure:
    if len(values) < 2:
        return Figure(values[0], float("nan"))
    first, middle, third = statistics.quantiles(values, n=4, method="inclusive")
    return Figure(middle, 0.93 * (third - first) / len(values) ** 0.5)


def real_speedup(before: Callable[[], float], after: Callable[[], float],
                 fewest_pairs: int, most_pairs: int) -> Figure:
    """The percent of time saved, as the median of alternating runs. Noisy cases get more pairs."""
    gains: list[float] = []
    while len(gains) < fewest_pairs or (len(gains) < most_pairs and median(gains).error > 0.6):
        slow = before()
        gains.append(100 * (1 - after() / slow))
    return median(gains)


class Table:
    """Prints each row as soon as it is known. `columns` maps headings to widths."""

    def __init__(self, columns: Mapping[str, int], markdown: bool) -> None:
        self.widths = [max(width, len(heading)) for heading, width in columns.items()]
        self.markdown = markdown
        self.row(*columns)
        if markdown:
            self.row(*("-" * width for width in self.widths))

    def row(self, *cells: str) -> None:
        padded = [cell.ljust(width) for cell, width in zip(cells, self.widths)]
        print(f"| {' | '.join(padded)} |" if self.markdown else "  ".join(padded).rstrip(),
              flush=True)


def exit_with(main: Callable[[], bool]) -> None:
    """Runs a benchmark on two cores, and exits with 0 if it met its goals."""
    use_two_cores()
    try:
        sys.exit(not main())
    except (RunFailed, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
