"""Points in Python: those that options name, and the marks of the package."""
import os
import subprocess

from conftest import ROOT
from languages_support import SOURCES, each_python, line

PACKAGE = {"PYTHONPATH": str(ROOT / "python"), "PYTHONDONTWRITEBYTECODE": "1"}


def visits(runner):
    return {os.path.basename(point["name"]): point["visits"]
            for point in runner.json("report")["points"]}


@each_python
def test_named_functions_and_lines_are_counted_exactly(runner, python):
    expected = {"own": 3, "app.key": 12, "latency:Größe.__init__": 3, line("app.py", "loop"): 3,
                line("app.py", "released"): 9, "copy._deepcopy_list": 903}
    options = [word for name in expected for word in ("--progress", name)]
    done = runner("run", *options, "---", python, SOURCES / "app.py", 3)
    assert done.stdout == "Has a docstring. __main__\n"
    assert visits(runner) == expected
    assert not [text for code, text in runner.rows("notes")
                if code.startswith("no-") and "first seconds" not in text]


@each_python
def test_a_module_with_a_point_fails_as_it_would_have(runner, python):
    (runner.folder / "failing.py").write_text(
        '"""Text."""\nfrom __future__ import annotations\ndef fail():\n    1 / 0\nfail()\n')
    (runner.folder / "main.py").write_text("import failing\n")
    plain = subprocess.run([python, "-B", "main.py"], cwd=runner.folder, capture_output=True,
                           text=True)
    done = runner("run", "-q", "--progress", "fail", "--progress", "main.py:1", "---", python, "-B",
                  "main.py", status=plain.returncode)
    assert done.stderr == plain.stderr
    assert visits(runner) == {"fail": 1, "main.py:1": 1}


@each_python
def test_a_point_changes_nothing_that_its_function_can_see(runner, python):
    command = [python, SOURCES / "exposed.py"]
    expected = {"latency:make": 1, "latency:make@thread=main": 1, "shipped": 1, "Log.close": 1}
    options = [word for name in expected for word in ("--progress", name)]
    done = runner("run", "-q", *options, "---", *command)
    assert (done.stdout, done.stderr) == (subprocess.check_output(command, text=True), "")
    assert visits(runner) == expected


@each_python
def test_a_point_can_be_limited_to_a_caller(runner, python):
    expected = {"leaf()": 10, "leaf@caller=Shop.sell": 3, "latency:leaf@caller=callers.stock": 5,
                line("callers.py", "leaf") + "@caller=count": 2, "audit.<locals>.count": 2}
    options = [word for name in expected for word in ("--progress", name)]
    errors = runner.run(*options, "--progress", "leaf@caller=audit", "---", python,
                        SOURCES / "callers.py")
    assert visits(runner) == expected
    assert '"leaf@caller=audit" was never reached within its limits' in " ".join(errors.split())
    assert "no-such-point" not in runner.notes()


def test_a_decorated_coroutine_is_timed_until_it_ends(runner):
    script = """
import asyncio, causal, inspect
causal.end = lambda name: print("ended")
@causal.latency("query")
async def query():
    print("ran")
print(inspect.iscoroutinefunction(query))
asyncio.run(query())"""
    done = runner("run", "---", "/usr/bin/python3", "-c", script, env=PACKAGE)
    assert done.stdout.split() == ["True", "ran", "ended"]


def test_a_point_that_is_not_there_is_explained(runner):
    errors = runner.run("--progress", line("app.py", "blank"), "--progress", "deepcopy", "---",
                        "/usr/bin/python3", SOURCES / "app.py", 1)
    assert "MODULE.FUNCTION" in errors
    assert f"--progress {line('app.py', 'loop')}" in errors


@each_python
def test_marks_count_under_the_profiler_and_do_nothing_without(runner, python):
    command = [python, SOURCES / "marks.py"]
    assert subprocess.check_output(command, env=PACKAGE, text=True) == "False\n"
    assert runner("run", "---", *command, env=PACKAGE).stdout == "True\n"
    names = line("marks.py", "unnamed"), "größe", "query", "decorated", "order"
    assert visits(runner) == dict.fromkeys(names, 7)
    assert "pay" in runner("flows").stdout


def test_experiments_can_be_fixed_on_a_function_or_a_line(runner):
    fixed = ["--fixed-function", "own", "--fixed-line", line("app.py", "deep"),
             "--fixed-line", line("app.py", "blank")]
    runner.run_until(lambda: runner.has_sampled(400), *fixed, "---", "/usr/bin/python3",
                     SOURCES / "app.py")
    assert [code for code in runner.notes() if code.startswith("no-s")] == ["no-samples-on-line"]


def test_the_interpreter_is_not_suggested_as_a_point(runner):
    text = runner("points", "--duration", "1", "---", "/usr/bin/python3", SOURCES / "app.py").stdout
    assert "Only native code was tried" in text and "PyObject" not in text
