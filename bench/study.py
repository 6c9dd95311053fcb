"""A case study: predictions for places in someone else's program, against real changes there."""
import argparse
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import RunFailed, Table, exit_with, real_speedup
from profilers import Causal, Json, Question, Target, Workload, argument_parser, ranked_lines

GOAL_POINTS = 3


class Place(NamedTuple):
    label: str
    target: Target
    speedup: int  # percent of its time that the change removes
    change: Mapping[str, str]  # to the workload's environment


class Study(NamedTuple):
    workload: Workload
    places: Sequence[Place]


def added_cost(label: str, name: str, file: Path, workload: Workload, speedup: int) -> Place:
    """The line of `file` that holds ADDED_COST(name)."""
    lines = file.read_text(errors="replace").splitlines()
    number = lines.index(f"ADDED_COST({name});") + 1
    rounds = int(workload.env[f"COST_{name}"]) * (100 - speedup) // 100
    return Place(label, Target(f"{file.name}:{number}"), speedup, {f"COST_{name}": str(rounds)})


def standing(place: Place, lines: Sequence[Json]) -> list[str]:
    for rank, line in enumerate(lines, 1):
        if place.target.matches(line):
            return [str(rank), f"{line['share']:.0f}%" if "share" in line else ""]
    return ["none", ""]


def compare(study: Study, place: Place, options: argparse.Namespace) -> tuple[list[str], bool]:
    workload = study.workload
    real = real_speedup(lambda: workload.time(options.real_seconds),
                        lambda: workload.time(options.real_seconds, **place.change),
                        options.pairs, options.pairs)
    cells = [f"{place.speedup}%", f"{real.value:.1f} ±{real.error:.1f}"]
    if options.real_only:
        return cells, True
    value, low, high, _, doubted = Causal(options.tool, options.options).predict(
        workload, Question(place.target, place.speedup), options.seconds)
    error = abs(value - real.value)
    cells += [f"{value:.1f} ({low:.1f} to {high:.1f})", f"{error:.1f}{' warned' * doubted}"]
    return cells, error <= GOAL_POINTS


def carry_out(study: Study, options: argparse.Namespace) -> bool:
    lines = []
    if options.rank_seconds and not options.real_only:
        by_function = any(place.target.is_function for place in study.places)
        lines = ranked_lines(Causal(options.tool, options.options).report(
            study.workload, options.rank_seconds, ["--granularity", "function"] * by_function))
    table = Table({"Place": 44, "Rank": 4, "Share": 5, "Removed": 7, "Real": 11, "Predicted": 22,
                   "Error": 5}, options.markdown)
    agreed = True
    for place in study.places:
        try:
            cells, close = compare(study, place, options)
        except RunFailed as error:
            cells, close = [str(error)], False
        table.row(place.label, *standing(place, lines), *cells)
        agreed &= close
    return agreed


def study_main(description: str | None, prepare: Callable[[Path, int], Study]) -> None:
    """`prepare` gets a scratch folder, and the percent of each added cost to remove."""
    parser = argument_parser(description)
    add = parser.add_argument
    add("--seconds", type=float, default=10, help="profiling time per place")
    add("--rank-seconds", type=float, default=10,
        help="length of the default run that ranks the places; 0 for none")
    add("--pairs", type=int, default=9, help="real before/after runs per place")
    add("--real-seconds", type=float, default=1, help="length of each of those runs")
    add("--real-only", action="store_true", help="time the real changes, and ask no profiler")
    add("--speedup", type=int, default=50, help="percent of each added cost to remove")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        exit_with(lambda: carry_out(prepare(Path(folder), options.speedup), options))
