"""Python's frames, and whose lines they are."""
import json
import os
import shutil
import subprocess

import pytest
from conftest import ROOT
from languages_support import (SOURCES, each_python, is_in_order, line, run_until_sampled, stacks,
                               user_lines)

BUSY = "import os\ndef work():\n    while not os.path.exists('stop'): sum(range(9999))\n"


@each_python
def test_time_goes_to_the_users_calling_line(runner, python):
    wanted = [line("app.py", mark) for mark in ("method", "own", "callback", "released", "deep")]
    found = run_until_sampled(runner, wanted, python, SOURCES / "app.py")
    assert {name.partition(":")[0] for name in found} == {"app.py"}
    assert found[wanted[0]]["function"] in ("Größe.__init__", "__init__")
    assert found[wanted[1]]["module"] == "[python]"
    # No stack loses the caller to a library's deep recursion.
    assert all("one_round" in stack for stack in stacks(runner) if "_deepcopy_list" in stack)
    assert not {"no-script-lines", "no-lines", "no-python-frames"} & set(runner.notes())
    functions = runner.json("hotspots", "--top", "0")["hotspots"]
    assert len({row["file"] for row in functions if row["function"] == "<module>"}) > 1
    assert "total += number" in runner("annotate", "own").stdout


@each_python
def test_an_extension_keeps_its_lines_between_python_frames(runner, python):
    runner.compile(SOURCES / "extension.c", "-shared", "-fPIC", output="extension.so")
    run_until_sampled(runner, [line("extension.c", "churn"), line("extended.py", "called_back")],
                      python, SOURCES / "extended.py")
    inner = [stack for stack in stacks(runner) if "called_back" in stack]
    assert inner and all(is_in_order(["<module>", "calls_c", "churn", "called_back"], stack)
                         for stack in inner)


@each_python
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_have_lines(runner, python, method):
    run_until_sampled(runner, [line("workers.py", "child")], python, SOURCES / "workers.py", method)


def install(folder, name):
    site = folder / "env" / "lib" / "python3.11" / "site-packages"
    (site / name).mkdir(parents=True)
    (site / name / "__init__.py").write_text(BUSY)
    (site / name / "__main__.py").write_text("from . import work\nwork()\n")
    return site


@pytest.mark.parametrize("how", ["library", "module", "command", "from_folder"])
def test_an_installed_package_is_a_library_unless_it_is_the_program(runner, how):
    site = install(runner.folder, "tool")
    script = runner.folder / ("env/bin/tool" if how == "command" else "main.py")
    script.parent.mkdir(exist_ok=True)
    script.write_text("from tool import work\nwork()\n")
    (runner.folder / "env/bin").mkdir(exist_ok=True)
    (runner.folder / "env/bin/python3").symlink_to("/usr/bin/python3")
    if how == "from_folder":
        details = site / "tool-1.dist-info"
        details.mkdir()
        (details / "direct_url.json").write_text(json.dumps({"url": runner.folder.as_uri()}))
        (details / "RECORD").write_text("tool/__init__.py,,\n")
    wanted = "main.py:2" if how == "library" else "__init__.py:3"
    found = run_until_sampled(runner, [wanted], "/usr/bin/python3",
                              *(["-Bm", "tool"] if how == "module" else [script]),
                              env={"PYTHONPATH": str(site)})
    assert ("__init__.py:3" in found) == (how != "library")


def test_an_edited_script_is_another_build(runner):
    """The padding leaves the last build's hot line blank, so no sample can fall on it."""
    for name, padding in ("a.py", 0), ("a.py", 3), ("b.py", 6):
        (runner.folder / name).write_text("\n" * padding + BUSY + "work()\n")
        wanted = f"{name}:{3 + padding}"
        runner.run_until(lambda: wanted in user_lines(runner), "---", "/usr/bin/python3", name)
        assert "a.py:3" not in user_lines(runner) or not padding
    assert "a.py:6" not in user_lines(runner)


def test_an_unknown_version_gets_a_message_and_native_frames(runner):
    (runner.folder / "future.c").write_text(
        'const char *Py_GetVersion(void) { return "3.99.0 (main)"; }\nint main(void) {}\n')
    future = runner.compile(runner.folder / "future.c", "-rdynamic", output="python3.99")
    assert "frames of Python 3.99.0 cannot be read" in runner.run("---", future)
    assert "only native frames" in " ".join(runner("doctor", future, status=None).stdout.split())


@each_python
def test_the_layout_is_that_of_the_headers(causal, python):
    headers = subprocess.check_output(
        [python, "-c", "import sysconfig; print(sysconfig.get_path('include'))"], text=True).strip()
    if not os.path.exists(f"{headers}/Python.h"):
        pytest.skip("needs Python's headers")
    program = causal.compile(SOURCES / "layout.c", f"-I{headers}", f"-I{headers}/internal",
                             f"-I{headers}/internal/mimalloc")
    table = (ROOT / "lib/runtime/languages/python/layout.c").read_text()
    assert subprocess.check_output(program, text=True).strip() in " ".join(table.split())


@each_python
def test_line_tables_are_read_as_python_reads_them(causal, python):
    library = causal.compile(ROOT / "lib/runtime/languages/python/lines.c", "-shared", "-fPIC",
                             f"-I{ROOT}/lib")
    assert int(subprocess.check_output([python, SOURCES / "line_tables.py", library])) > 1000


def test_a_circle_of_bad_frames_is_soon_given_up(causal):
    sources = [ROOT / f"lib/runtime/languages/python/{name}.c"
               for name in ("frames", "objects", "layout", "lines")]
    program = causal.compile(SOURCES / "broken_frames.c", *sources, f"-I{ROOT}/lib",
                             "-D_GNU_SOURCE")
    assert 0 < int(subprocess.check_output(program)) < 500


@pytest.mark.full
def test_the_package_installs_with_pip(tmp_path):
    for name in "pyproject.toml", "LICENSE":
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "python", tmp_path / "python")
    subprocess.run(["/usr/bin/python3", "-m", "pip", "install", "-q", "--no-index", "--target",
                    tmp_path / "site", tmp_path], check=True)
    assert (tmp_path / "site/causal/py.typed").exists()
    assert subprocess.check_output(["/usr/bin/python3", SOURCES / "marks.py"], text=True,
                                   env={"PYTHONPATH": tmp_path / "site"}) == "False\n"


@each_python
def test_waiting_for_the_gil_is_no_time_of_the_waiting_line(runner, python):
    (runner.folder / "fight.py").write_text(
        "import os, threading\ndef work():\n    while not os.path.exists('stop'):\n"
        "        for _ in range(999999): pass\nthreading.Thread(target=work).start()\nwork()\n")
    run_until_sampled(runner, ["fight.py:4"], python, "fight.py", samples=100)
    assert "sleep" not in {row[3] for row in runner.rows("samples")}


def test_a_loop_that_leaves_no_trace_in_registers_is_no_spin(runner):
    (runner.folder / "loop.py").write_text(
        "import os\nwhile not os.path.exists('stop'): [0 for step in range(99999) if step < 0]\n")
    runner.run_until(lambda: runner.has_sampled(800), "---", "/usr/bin/python3", "loop.py")
    assert "loop.py:2" in user_lines(runner)
    assert not any("spinning" in warning for warning in runner.json("report")["warnings"])
