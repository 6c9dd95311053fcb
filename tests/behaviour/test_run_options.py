"""What each option of `causal run`, and each variable of a bare preload, changes."""
import signal
import socket

import pytest
from run_support import SOURCES, line, state_of, wait_until


@pytest.mark.parametrize("words, complaint", [
    (["-n", "0"], "at least 1"), (["--duration", "soon"], "not a duration"),
    (["--speedups", "0,150"], '"150" is not a speedup'), (["-o", ""], "--output has an empty"),
    (["--fixed-line", "app.c"], "FILE:LINE"), (["--sampler", "magic"], "auto, perf, timer"),
    (["--frobnicate"], "--help")])
def test_bad_options_start_nothing(runner, words, complaint):
    assert complaint in runner.run(*words, "---", "touch", "ran", status=2)
    assert not list(runner.folder.iterdir())


def test_output_names_the_host_and_the_process(runner):
    process = runner.start("-o", "%h-%p-%%.causal", "---", "true")
    runner.finish(process)
    assert [path.name for path in runner.folder.iterdir()] == [
        f"{socket.gethostname()}-{process.pid}-%.causal"]


@pytest.mark.parametrize("output", ["notes.txt", "absent/profile.causal", "."])
def test_output_that_is_no_profile_is_refused(runner, output):
    (runner.folder / "notes.txt").write_text("precious\n")
    assert "with -o" in runner.run("-o", output, "---", "touch", "ran", status=125)
    assert (runner.folder / "notes.txt").read_text() == "precious\n"
    assert not (runner.folder / "ran").exists()


def test_launches_add_up_until_one_fails(runner):
    runner.run("-n", 3, "---", runner.program("steady"), 5)
    assert runner.totals()["launches"] == 3
    assert runner.json("report")["points"][0]["visits"] == 15
    assert "run 2 of 5 failed" in runner.run("-n", 5, "---", "mkdir", "once", status=1)


def test_short_launches_add_up_to_a_prediction(runner):
    """Each launch works for about 100 ms."""
    command = runner.start("-n", 1000, "---", runner.program("steady"), 500)
    wait_until(lambda: runner.has_tested(2) and runner.totals()["launches"] > 5
               and runner.has_figures() and line("digest") in runner.tested())
    command.terminate()
    # The status is the last launch's, which may have been ending by itself.
    assert command.wait(60) in (0, -signal.SIGTERM)
    assert len(runner.records("run")) == 1 and line("digest") in runner.tested()


def test_max_slowdown_thins_out_samples(runner):
    """At 0.5%, each of the two threads is sampled once in 18 ms, not once in one."""
    runner.run_until(lambda: runner.totals()["wall_ns"] > 1e9, "--max-slowdown", 0.5, "---",
                     runner.program("steady"))
    report = runner.json("report")
    assert 0 < report["samples"] < 2 * runner.totals()["wall_ns"] / 12e6
    assert runner.rows("experiments")


def test_duration_ends_the_whole_tree(runner):
    """The child outlives its parent, as a server that shuts down slowly does."""
    child = "trap 'sleep 0.3; touch tidied; exit' TERM; echo $$ >child; sleep 60 & wait"
    errors = runner.run("--duration", 1.5, "---", "sh", "-c", 'sh -c "$0" & wait', child)
    assert (runner.folder / "tidied").exists() and "left processes" not in errors
    assert state_of(int((runner.folder / "child").read_text())) is None
    assert runner.totals()["finished"]


def test_until_settled_ends_a_program_that_would_go_on(runner):
    """No line can matter much here, so the answer is sure however noisy the machine."""
    runner.run("--until-settled", "--fixed-line", line("rare", "drowsy.c"), "--duration", 50,
               "---", runner.program("drowsy"))
    assert runner.totals()["wall_ns"] < 50e9
    assert runner.tested() == {line("rare", "drowsy.c")}


def test_end_to_end_makes_each_launch_a_visit(runner):
    errors = runner.run("--end-to-end", "-n", 10, "---", runner.program("steady"), 150, "none")
    point, = runner.json("report")["points"]
    assert (point["name"], point["visits"]) == ("end-to-end", 10) and point["lines"]
    assert "-n 40" not in errors
    assert runner.run("--end-to-end", "---", "true").count("-n 40") == 1


def test_fixed_lines_and_speedups(runner):
    def has_each():
        return len({(row[0], row[1]) for row in runner.rows("experiments") if row[1]}) >= 4

    runner.run_until(has_each, "--fixed-line", line("digest"), "--fixed-line",
                     f"run/{line('assist')}", "--speedups", "0,20,70", "---",
                     runner.program("steady"))
    assert runner.tried() == {line("digest"), line("assist")} >= runner.tested()
    assert {row[1] for row in runner.rows("experiments")} == {0, 20, 70}


def test_flags_of_coz(runner):
    runner.run_until(runner.has_tested, "-b", "MAIN", "-s", "%/steady.c", "--output",
                     "profile.causal", "--fixed-line", line("digest"), "--fixed-speedup", 30,
                     "---", runner.program("steady"))
    # The run's checks of itself are on a group.
    assert {row[1] for row in runner.rows("experiments") if not any(row[5:6])} == {0, 30}


def test_functions_as_targets(runner):
    wanted = {"main", "digest"}
    runner.run_until(lambda: runner.has_tested(3) and runner.has_figures()
                     and runner.tested("function") >= wanted,
                     "--granularity", "function", "--speedups", 50, "---", runner.program("steady"))
    assert runner.tested("kind") == {"function"}
    assert runner.tested("function") >= wanted


def test_fixed_function_includes_its_callees(runner):
    runner.run_until(runner.has_figures, "--fixed-function", "main", "---",
                     runner.program("steady"))
    found, = runner.json("report")["points"][0]["lines"]
    assert (found["kind"], found["function"]) == ("function", "main")
    callee, = runner.json("hotspots", "--function", "digest")["hotspots"]
    assert found["samples"] >= callee["self"]["samples"] > 0


def test_calls_as_points(runner):
    runner.run("--progress", "call:write", "---", runner.program("steady"), 40, "write")
    point, = runner.json("report")["points"]
    assert "write" in point["name"] and point["visits"] == 40


@pytest.mark.parametrize("scope, expected", [
    ([], [("library", "part.c"), ("plug-in", "part.c")]),
    (["-b", "MAIN"], [("library call", "host.c"), ("plug-in call", "host.c")]),
    (["-b", "MAIN", "-b", "%/plugin.so"], [("library call", "host.c"), ("plug-in", "part.c")]),
    (["-s", "%/host.c"], [("library call", "host.c"), ("plug-in call", "host.c")])])
def test_scopes_choose_among_libraries_and_plug_ins(runner, scope, expected):
    library = runner.compile(SOURCES / "part.c", "-shared", "-fPIC", output="libpart.so")
    runner.compile(SOURCES / "part.c", "-shared", "-fPIC", "-DPLUGIN", output="plugin.so")
    host = runner.compile(SOURCES / "host.c", library, "-ldl")
    wanted = {line(*place) for place in expected}
    runner.run_until(lambda: runner.has_tested(2) and runner.has_figures()
                     and runner.tested() >= wanted, *scope, "---", host)
    tested = runner.tested()
    assert tested >= wanted
    # Both builds of part.c have its first and last lines, where a sample falls now and then.
    if line("plug-in", "part.c") in wanted:
        assert (line("library", "part.c") in tested) == (not scope)
    else:
        assert not [name for name in tested if name.startswith("part.c")]


def test_bare_preload_takes_variables(runner):
    process = runner.spawn(runner.program("steady"), env={
        "LD_PRELOAD": runner.library, "CAUSAL_OUTPUT": "%p.causal", "CAUSAL_SPEEDUPS": "0,40",
        "CAUSAL_FIXED_LINE": f"{line('digest')},{line('assist')}", "CAUSAL_SAMPLER": "timer"})
    (runner.folder / "profile.causal").symlink_to(f"{process.pid}.causal")
    wait_until(lambda: runner.has_tested(2) and runner.has_figures())
    (runner.folder / "stop").touch()
    assert process.wait(60) == 0
    assert runner.stop(process) == ""
    assert runner.totals()["finished"] and runner.totals()["sampler"] == "timer"
    assert runner.tried() == {line("digest"), line("assist")} >= runner.tested()
    assert {row[1] for row in runner.rows("experiments") if row[0] is not None} == {40}


def test_bare_preload_duration_ends_only_the_profiling(runner):
    process = runner.spawn(runner.program("steady"),
                           env={"LD_PRELOAD": runner.library, "CAUSAL_DURATION": "0.2"})
    wait_until(lambda: runner.totals()["finished"])
    assert process.poll() is None
    runner.stop(process)


@pytest.mark.parametrize("variable, complaint", [("CAUSAL_SPEEDUPS", "not a speedup"),
                                                 ("CAUSAL_END_TO_END", "causal run")])
def test_bare_preload_with_a_bad_variable_runs_unprofiled(runner, variable, complaint):
    process = runner.spawn("sh", "-c", "/bin/true; /bin/true; exit 4",
                           env={"LD_PRELOAD": runner.library, variable: "many"})
    errors = runner.finish(process, status=4)
    assert errors.count(complaint) == errors.count("unprofiled") == 1


def test_flags_outrank_variables(runner):
    runner.run("-o", "flag.causal", "---", "true", env={"CAUSAL_OUTPUT": "variable.causal"})
    assert [path.name for path in runner.folder.iterdir()] == ["flag.causal"]
