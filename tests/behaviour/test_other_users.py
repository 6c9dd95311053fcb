"""A child that changes its user or namespace is profiled, or the run says why it is not."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD
from run_support import SOURCES, Runner

PLACES = SOURCES.parent / "places"
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


@pytest.fixture
def public(runner):
    """Copies the profiler and a program to where any user can read them, and gives the program."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in "cli/causal", "lib/conductor/causal-conductor", "lib/libcausal.so":
            (folder / part).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(BUILD / part, folder / part)
        runner.command = folder / "cli/causal"
        yield Path(shutil.copy(runner.program("steady"), folder))


def require(launcher):
    if not shutil.which(launcher[0]) or subprocess.run([*launcher, "true"], check=False).returncode:
        pytest.skip(f"{launcher[0]} does not work here")


@pytest.mark.parametrize("launcher", [NOBODY, ["unshare", "--user"],
                                      ["unshare", "--pid", "--fork", "--mount-proc"]])
def test_it_is_profiled(runner, public, launcher):
    require(launcher)
    errors = runner.run("---", *launcher, public, 500)
    point, = (point for point in runner.json("report")["points"] if point["name"] == "round")
    assert point["visits"] == 500 and "unprofiled" not in errors
    assert any("steady.c" in path for path, *_ in runner.rows("files"))


def check_only_advice(runner, errors, cause):
    for text in errors, " ".join(runner.json("report")["warnings"]):
        assert "steady ran unprofiled" in text and cause in text
        assert "CAUSAL_PROGRESS" not in text and "line information" not in text


def test_another_network_namespace_is_named(runner, public):
    require(launcher := ["unshare", "--user", "--net"])
    check_only_advice(runner, runner.run("---", *launcher, public, 20), "another namespace")


def test_a_shifted_clock_is_named(runner, public):
    require(launcher := ["unshare", "--time", "--fork", "--monotonic", "100000"])
    check_only_advice(runner, runner.run("---", *launcher, public, 20), "time namespace")


def test_a_library_that_the_user_cannot_read_is_named(runner, public):
    require(NOBODY)
    (public.parent / "lib").chmod(0o700)
    check_only_advice(runner, runner.run("---", *NOBODY, public, 20), "could not read libcausal.so")


def test_a_launcher_is_not_blamed_for_a_static_program(runner):
    program = runner.compile(SOURCES / "steady.c", "-static")
    check_only_advice(runner, runner.run("---", "env", program, 20), "static")


def test_an_exec_that_fails_is_no_escape(runner):
    errors = runner.run("---", "sh", "-c", f"./absent; env absent; {runner.program('steady')} 20")
    assert "unprofiled" not in errors


def test_a_library_that_its_program_deletes_is_read_without_privilege(runner, public):
    as_user = NOBODY * (os.geteuid() == 0)
    require([*as_user, "env"])
    runner = Runner(public.parent / "own", runner.programs)
    runner.command = public.parent / "cli/causal"
    runner.folder.mkdir()
    runner.folder.chmod(0o777)
    for flags in [], ["-Wl,--build-id=none"]:
        runner.compile(PLACES / "part.c", "-shared", "-fPIC", "-DNAME=entry", *flags, output="a.so")
        loader = runner.compile(PLACES / "loader.c")
        errors = runner.finish(runner.spawn(*as_user, runner.command, "run", "---", loader,
                                            "+./a.so", "-a.so", "!"))
        # A conductor that gets no CPU for a quarter of a second is too late, and says so.
        assert any("part.c" in row[0] for row in runner.rows("files")) or "was deleted" in errors
        (runner.folder / "profile.causal").unlink()
