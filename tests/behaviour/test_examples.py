"""The examples and every kind of point, from C, C++ and Rust, reach the report."""
import shutil
import signal
import subprocess

import pytest
from run_support import wait_until


@pytest.fixture(scope="module")
def cargo(tmp_path_factory):
    if not shutil.which("cargo"):
        pytest.skip("cargo is not installed")
    target = tmp_path_factory.mktemp("target")

    def run(causal, *words):
        subprocess.run(["cargo", *words, "--release", "--offline", "--target-dir", target],
                       cwd=causal.root / "rust", check=True)
        return target / "release/examples"
    return run


def check_line_is_tested(runner, source, binary, point):
    """How well it is predicted depends on the machine's load, so bench/ checks that."""
    lines = (runner.root / source).read_text().splitlines()
    number, = [index for index, text in enumerate(lines, 1)
               if text.endswith(("/* matters */", "// matters"))]
    location = f"{source.rpartition('/')[2]}:{number}"
    command = runner.start("--fixed-line", location, "--speedups", "0,50", "---", binary)
    wait_until(lambda: command.poll() is not None or runner.has_figures())
    command.terminate()
    command.communicate(timeout=60)
    assert command.returncode in (0, -signal.SIGTERM)
    found, = runner.json("report")["points"]
    assert (found["name"], found["kind"]) == point
    line, = found["lines"]
    assert line["location"].endswith(location)
    assert 50 in [entry["line_speedup"] for entry in line["curve"]]


@pytest.mark.parametrize("name, point", [
    ("decoy.c", ("record", "throughput")),
    ("latency.c", ("request", "latency")),
    ("backoff.c", ("job", "throughput")),
    ("frames.cc", ("frame", "throughput")),
])
def test_example(runner, name, point):
    source = f"examples/{name}"
    check_line_is_tested(runner, source, runner.compile(source), point)


def test_rust_example(runner, cargo):
    binary = cargo(runner, "build", "--examples") / "pipeline"
    check_line_is_tested(runner, "rust/examples/pipeline.rs", binary, ("item", "throughput"))


def points_of(causal, binary):
    """The kinds of the points with names of their own, and the number without."""
    assert causal("run", "---", binary).stdout == "3 flows\n"
    points = causal.json("report")["points"]
    assert {point["visits"] for point in points} == {3}
    named = {point["name"]: point["kind"] for point in points
             if "every_macro" not in point["name"]}
    return named, len(points) - len(named)


def test_every_c_macro_counts(causal):
    binary = causal.compile("tests/programs/every_macro.c",
                            f"-I{causal.root}/include/causal/compat")
    assert points_of(causal, binary) == ({
        "causal item": "throughput", "causal request": "latency", "flow": "flow",
        "coz item": "throughput", "coz request": "latency"}, 2)


def test_every_rust_macro_counts(causal, cargo):
    binary = cargo(causal, "build", "--examples") / "every_macro"
    assert points_of(causal, binary) == ({
        "item": "throughput", "request": "latency", "round": "latency", "flow": "flow"}, 1)


def test_rust_crate_works_without_the_profiler(causal, cargo):
    cargo(causal, "test")
    binary = cargo(causal, "build", "--examples") / "every_macro"
    assert subprocess.check_output([binary], text=True) == "0 flows\n"
