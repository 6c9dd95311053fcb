"""Nothing is lost, whoever dies or runs out of room, and wherever the program goes."""
import fcntl
import os
import resource
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD
from run_support import SOURCES, children_of, line, running_in, state_of, wait_until

CONDUCTOR = "causal-conducto"  # as the kernel shortens it


def start_pausing(runner):
    """At 100%, the helper thread is paused nearly all the time. Returns the three processes."""
    command = runner.start("--fixed-line", line("digest"), "--speedups", 100, "-n", 2, "---",
                           runner.program("steady"))
    wait_until(runner.has_figures)
    children = children_of(command.pid)
    return command, children["steady"], children[CONDUCTOR]


def test_killing_the_program(runner):
    command, program, _ = start_pausing(runner)
    os.kill(program, signal.SIGKILL)
    runner.finish(command, status=-signal.SIGKILL)
    assert runner.totals()["finished"] and runner.tested() == {line("digest")}


def test_killing_the_conductor(runner):
    command, _, conductor = start_pausing(runner)
    os.kill(conductor, signal.SIGKILL)
    assert runner.stop(command).count("the conductor has died") == 1
    assert (runner.folder / "ended").exists()
    assert not runner.totals()["finished"] and runner.tested() == {line("digest")}


def test_a_stopped_conductor_holds_nobody_up_and_loses_nothing(runner):
    command, _, conductor = start_pausing(runner)
    os.kill(conductor, signal.SIGSTOP)
    assert "does not answer" not in runner.stop(command)
    assert runner.totals()["finished"]


def test_a_conductor_that_hangs_is_left_on_request(runner):
    """It waits for the profile's lock."""
    command, program, conductor = start_pausing(runner)
    with (runner.folder / "profile.causal").open("r+") as profile:
        fcntl.lockf(profile, fcntl.LOCK_EX, 1, 0)
        (runner.folder / "stop").touch()
        wait_until(lambda: not Path(f"/proc/{program}").exists())
        command.terminate()
        command.wait(30)
        assert "does not answer" in command.stderr.readline()
    wait_until(lambda: state_of(conductor) is None)
    assert runner.totals()["finished"]


def test_killing_the_command(runner):
    command, program, conductor = start_pausing(runner)
    command.kill()
    before = len(runner.rows("experiments"))
    wait_until(lambda: len(runner.rows("experiments")) > before + 1)
    runner.stop(command, status=-signal.SIGKILL)
    wait_until(lambda: state_of(program) is None and state_of(conductor) is None)
    assert runner.totals()["finished"] and (runner.folder / "ended").exists()


def test_a_full_disk_is_reported_once(runner):
    errors = runner.run("-o", "/dev/full", "---", runner.program("steady"), 300)
    assert errors.count("No space left") == 1 and (runner.folder / "ended").exists()


def test_a_disk_that_fills_and_is_cleared_loses_nothing(runner):
    command = runner.start("---", runner.program("steady"))
    wait_until(runner.has_figures)
    conductor = children_of(command.pid)[CONDUCTOR]
    limits = resource.prlimit(conductor, resource.RLIMIT_FSIZE)
    size = (runner.folder / "profile.causal").stat().st_size
    resource.prlimit(conductor, resource.RLIMIT_FSIZE, (size + 30, limits[1]))
    assert "cannot write" in command.stderr.readline()
    assert runner.tested()
    before = len(runner.rows("experiments"))
    resource.prlimit(conductor, resource.RLIMIT_FSIZE, limits)
    wait_until(lambda: len(runner.rows("experiments")) > before)
    runner.stop(command)
    assert runner.totals()["finished"] and "write-failed" in runner.notes()


def test_two_runs_share_one_profile(runner):
    commands = [runner.start("-q", "---", runner.program("steady"), 600) for _ in range(2)]
    for command in commands:
        runner.finish(command)
    assert len({record["run"] for record in runner.records("totals") if record["finished"]}) == 2
    assert runner.json("report")["points"][0]["visits"] == 1200


def test_a_rebuilt_program_is_kept_apart(runner):
    for turns, told in (300000, False), (300000, False), (200000, True):
        binary = runner.compile(SOURCES / "steady.c", f"-DTURNS={turns}")
        assert ("another build" in runner.run("---", binary, 30)) == told
    assert len(runner.records("run")) == 3
    assert runner.json("report")["points"][0]["visits"] == 30


def test_one_run_spans_a_process_tree(runner):
    runner.run("---", "sh", "-c", '"$0" 20 & "$0" 30; wait; exec "$0" 50', runner.program("steady"))
    assert len(runner.records("run")) == 1
    assert runner.json("report")["points"][0]["visits"] == 100


@pytest.mark.parametrize("bare", [False, True])
def test_a_daemon_is_profiled_until_it_ends(runner, bare):
    words = ["setsid", "--fork", runner.program("steady")]
    variables = {"CAUSAL_FIXED_LINE": line("digest")}
    starter = (runner.spawn(*words, env={"LD_PRELOAD": runner.library, **variables}) if bare
               else runner.start("---", *words, env=variables))
    assert starter.wait(60) == 0
    wait_until(runner.has_figures)
    assert ("left processes running" in runner.stop(starter)) != bare
    assert runner.tested() == {line("digest")} and runner.totals()["launches"] == 1
    assert not [code for code in runner.notes() if code.startswith("no-")]


def test_timers_stand_in_where_perf_is_refused(runner):
    launcher = [runner.program("without_perf"), runner.command, "run"]
    command = runner.spawn(*launcher, "---", runner.program("steady"))
    wait_until(runner.has_tested)
    assert runner.stop(command).count("samples come from timers") == 1
    assert runner.totals()["sampler"] == "timer" and "perf-refused" not in runner.notes()
    refusal = runner.finish(runner.spawn(*launcher, "--sampler", "perf", "---", "true"), status=125)
    assert "perf events are not available" in refusal


@pytest.mark.skipif(os.getuid() != 0, reason="every other test is by an ordinary user")
def test_an_ordinary_user():
    with tempfile.TemporaryDirectory() as name, running_in(Path(name), Path(name)) as runner:
        runner.folder.chmod(0o777)
        for part in "cli/causal", "lib/libcausal.so", "lib/conductor/causal-conductor":
            (runner.folder / part).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BUILD / part, runner.folder / part)
        runner.command = runner.folder / "cli/causal"
        runner.run_until(runner.has_figures, "---", runner.program("steady"), user=65534,
                         group=65534, extra_groups=[])
        assert runner.tested() and (runner.folder / "profile.causal").stat().st_uid == 65534
