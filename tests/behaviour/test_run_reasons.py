"""Never an empty result without a reason, and no reason without a cause."""
import shutil

import pytest
from conftest import BUILD
from run_support import SOURCES, line, wait_until


def check_reason(runner, errors, reason):
    """Both the run and the report give it, once."""
    assert errors.count(reason) == 1, errors
    assert sum(reason in warning for warning in runner.json("report")["warnings"]) == 1


def test_a_good_run_has_no_complaint(runner):
    errors = runner.run_until(runner.has_figures, "--sampler", "timer", "---",
                              runner.program("steady"))
    assert errors == "" and runner.notes() == []


def test_a_slow_start_is_no_alarm(runner):
    """At first there is neither a point nor a line, but only a shell."""
    script = 'while [ ! -e go ]; do :; done; exec "$0"'
    command = runner.start("--sampler", "timer", "---", "sh", "-c", script,
                           runner.program("steady"))
    wait_until(lambda: runner.totals()["wall_ns"] > 1.2e9)
    (runner.folder / "go").touch()
    wait_until(runner.has_figures)
    errors = runner.stop(command)
    assert all(text.startswith("causal: so far: ") for text in errors.splitlines())
    assert runner.notes() == []


def test_a_long_run_is_told_before_it_ends(runner):
    command = runner.start("--sampler", "timer", "---", "sleep", 60)
    reason = command.stderr.readline()
    assert reason.startswith("causal: so far: ") and "no line information" in reason
    command.terminate()
    assert "no line information" not in runner.finish(command, status=-15)


def test_no_debug_information(runner):
    binary = runner.compile(SOURCES / "steady.c", "-g0")
    check_reason(runner, runner.run("---", binary, 200), f"{binary} has no line information")


def test_debug_information_for_other_code_only(runner):
    (runner.folder / "idle.c").write_text("int idle(void) { return 0; }\n")
    idle = runner.compile(runner.folder / "idle.c", "-c", output="idle.o")
    binary = runner.compile(SOURCES / "steady.c", "-g0", idle)
    errors = runner.run_until(runner.has_sampled, "---", binary)
    check_reason(runner, errors, "no lines for the code that ran, such as ")
    assert "--source-scope" not in errors


@pytest.mark.parametrize("options, arguments, reason", [
    ([], [0, "open"], '"request" was never reached'),
    (["--source-scope", "/nowhere/%"], [], "Widen --source-scope"),
    (["--binary-scope", "/nowhere/%"], [], "Widen --binary-scope"),
    (["--fixed-line", line("blank")], [], f"{line('blank')} has no code"),
    (["--fixed-line", "absent.c:3"], [], 'No binary in scope was built from "absent.c"'),
    (["--fixed-line", line("cold")], [], f"{line('cold')}, so it was not tested"),
    (["--fixed-function", "absent"], [], 'a function called "absent"'),
    (["--progress", "call:absent"], [], "call:NAME is not one that causal wraps")])
def test_reason(runner, options, arguments, reason):
    errors = runner.run_until(runner.has_sampled, *options, "---", runner.program("steady"),
                              *arguments)
    check_reason(runner, errors, reason)


def test_too_few_visits(runner):
    check_reason(runner, runner.run("---", runner.program("steady"), 2), "too few visits (2)")


def test_too_short_a_run(runner):
    binary = runner.compile(SOURCES / "steady.c", "-DTURNS=1")
    errors = runner.run("---", binary, 20)
    check_reason(runner, errors, "too short" if runner.totals()["wall_ns"] < 150e6 else "one burst")


def test_a_program_that_leaves_the_run(runner):
    errors = runner.run("---", "env", "-i", runner.program("steady"), 20)
    check_reason(runner, errors, "ran unprofiled")


def test_a_program_that_never_loads_the_library(runner):
    """Another library takes its place here."""
    for part in "cli/causal", "lib/conductor/causal-conductor":
        (runner.folder / part).parent.mkdir(parents=True)
        shutil.copy(BUILD / part, runner.folder / part)
    runner.compile(SOURCES / "part.c", "-shared", "-fPIC", output="lib/libcausal.so")
    runner.command = runner.folder / "cli/causal"
    check_reason(runner, runner.run("---", "true"), "never loaded libcausal.so")


def test_points_that_cannot_be_right(runner):
    errors = runner.run("---", runner.program("crowded"))
    check_reason(runner, errors, "more than 256 points")
    check_reason(runner, errors, '"request" began 0 times but ended 1 times')


def test_a_static_program_is_refused(runner):
    binary = runner.compile(SOURCES / "listener.c", "-static")
    assert "static" in runner.run("---", binary, status=125)


def test_io_uring_is_doubted_though_no_wrapper_sees_it(runner):
    process = runner.start("---", runner.program("ring"))
    wait_until(lambda: process.poll() is not None
               or any(row[1] and row[3] & 16 for row in runner.rows("experiments")))
    if process.poll() == 77:
        pytest.skip("io_uring is not available")
    runner.stop(process)


def test_a_warning_goes_with_its_cause(runner):
    for location, warned in ("absent.c:1", True), (line("digest"), False):
        runner.run("--fixed-line", location, "---", runner.program("steady"), 300)
        assert ("absent.c" in " ".join(runner.json("report")["warnings"])) == warned
