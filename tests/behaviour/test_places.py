"""Time lands on the right line of the right file, or the run says why it could not."""
import contextlib
import ctypes.util
import http.server
import os
import resource
import shutil
import threading

import pytest
from conftest import ROOT
from lines_support import tool
from run_support import wait_until

SOURCES = ROOT / "tests" / "programs" / "places"
PART = "part.c:4"


def library(runner, name="part.so", *flags, source=SOURCES / "part.c"):
    return runner.compile(source, "-shared", "-fPIC", "-DNAME=entry", f"-I{SOURCES}", *flags,
                          output=name)


def loader(runner):
    if not (runner.programs / "loader").exists():
        runner.compile(SOURCES / "loader.c", output=runner.programs / "loader")
    return runner.programs / "loader"


def hot_lines(runner):
    """Those with a tenth of the time, less the loader's: it sleeps as long as the test takes."""
    lines = [line for line in runner.json("report")["hottest"]
             if "loader.c" not in (line["location"] or "")]
    total = sum(line["share"] for line in lines)
    return [line["location"] for line in lines if line["share"] > total / 10 and line["location"]]


def hot_labels(runner):
    return sorted(location.rpartition("/")[2] for location in hot_lines(runner))


def split(binary):
    debug = binary.with_suffix(".debug")
    tool("objcopy", "--only-keep-debug", binary, debug)
    tool("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", binary)
    return debug


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_deleted_library(runner, flags):
    """Only root may open it through /proc."""
    library(runner, "part.so", *flags)
    command = runner.start("---", loader(runner), "+./part.so", "-part.so", "!", "?stop")
    runner.wait_for_file("waiting")
    wait_until(lambda: any("part.so" in row[0] for row in runner.rows("modules")))
    errors = runner.stop(command)
    assert hot_labels(runner) == [PART] or (os.geteuid() and "part.so was deleted" in errors)


def test_one_relative_name_in_two_folders(runner):
    for name in "a", "a/b":
        (runner.folder / name).mkdir()
        shutil.copy(SOURCES / "part.c", runner.folder / name)
        library(runner, f"{name}/part.so", source=runner.folder / name / "part.c")
    runner.run("---", loader(runner), "/a", "+./part.so", "/b", "!", "+././part.so", "/..", "!")
    assert sorted(hot_lines(runner)) == [f"{runner.folder}/{name}/{PART}" for name in ("a/b", "a")]


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_a_relative_name_is_found_after_a_change_of_root(runner):
    library(runner)
    (runner.folder / "jail").mkdir()
    command = runner.start("---", loader(runner), "+./part.so", "^jail", "/jail", "!", "?stop")
    runner.wait_for_file("jail/waiting")
    wait_until(lambda: any("part.so" in row[0] for row in runner.rows("modules")))
    (runner.folder / "jail" / "stop").touch()
    runner.finish(command)
    assert hot_labels(runner) == [PART]


@pytest.mark.parametrize("together", [True, False])
def test_two_files_of_one_recorded_name_stay_apart(runner, together):
    for name in "net", "log":
        (folder := runner.folder / name).mkdir()
        shutil.copy(SOURCES / "part.c", folder)
        tool("gcc", "-O2", "-g", "-fPIC", f"-ffile-prefix-map={folder}=.", f"-DNAME={name}",
             f"-I{SOURCES}", "-c", "part.c", cwd=folder)
        units = ["net/part.o"] * (together and name == "log") + [f"{name}/part.o"]
        tool("gcc", "-shared", *units, "-o", f"{name}.so", cwd=runner.folder)
    errors = runner.run("---", loader(runner), "+./log.so" if together else "+./net.so", "!net",
                        "+./log.so", "!log")
    assert len(set(hot_lines(runner))) == 2 and hot_labels(runner) == [PART, PART]
    assert "Several files were compiled as part.c" in errors


def test_libraries_of_one_name_keep_their_files_apart(runner):
    steps = []
    for name in "a", "b", "c":
        (folder := runner.folder / name).mkdir()
        shutil.copy(SOURCES / "part.c", folder)
        tool("gcc", "-O2", "-g", "-shared", "-fPIC", f"-ffile-prefix-map={folder}=.",
             f"-DNAME={name}", f"-I{SOURCES}", "part.c", "-o", "part.so", cwd=folder)
        steps += [f"+{name}/part.so", f"!{name}"]
    runner.run("---", loader(runner), *steps)
    assert len(set(hot_lines(runner))) == 3


def test_headers_of_one_recorded_path_are_warned_of(runner):
    for name in "net", "log":
        (folder := runner.folder / name).mkdir()
        shutil.copy(SOURCES / "part.c", folder / "part.h")
        (folder / f"{name}.c").write_text('#include "part.h"\n')
        tool("gcc", "-O2", "-g", "-shared", "-fPIC", f"-ffile-prefix-map={folder}=/nowhere",
             f"-DNAME={name}", f"-I{SOURCES}", f"{name}.c", "-o", f"../{name}.so", cwd=folder)
    errors = runner.run("---", loader(runner), "+./net.so", "!net", "+./log.so", "!log")
    assert "/nowhere/part.h:4 is in both" in errors


def test_one_file_under_two_names_is_one(runner):
    (runner.folder / "link").symlink_to(SOURCES)
    library(runner, "a.so")
    library(runner, "b.so", source=runner.folder / "link" / "part.c")
    runner.run("---", loader(runner), "+./a.so", "!", "+./b.so", "!")
    assert hot_labels(runner) == [PART]


def test_code_on_line_zero_is_charged_to_its_function(runner):
    errors = runner.run("---", runner.compile(SOURCES / "merged.c", compiler="clang"))
    assert hot_labels(runner) == ["merged.c:9"] and "gave no line" in errors


@pytest.mark.parametrize("padding", [0, 17 << 20])
def test_a_debug_file_that_is_emptied_in_mid_run(runner, padding):
    """A small one has been copied. A large one is given up, with a warning."""
    (runner.folder / "two.c").write_text('#include "part.c"\nvoid later(void) { SPIN(120); }\n')
    debug = split(library(runner, source=runner.folder / "two.c"))
    os.truncate(debug, debug.stat().st_size + padding)
    command = runner.start("---", loader(runner), "+./part.so", "!", "?go", "!later")
    runner.wait_for_file("waiting")
    wait_until(lambda: any("part.c" in row[0] for row in runner.rows("files")))
    debug.write_bytes(b"")
    (runner.folder / "go").touch()
    errors = runner.finish(command)
    assert hot_labels(runner) == [PART] + ["two.c:2"] * (not padding)
    assert ("was rewritten" in errors) == bool(padding)


def test_more_binaries_than_descriptors(runner):
    program = runner.compile(SOURCES / "part.c", "-Wl,--defsym=main=work", "-DNAME=work")
    (runner.folder / "empty.c").write_text("int main(void) { return 0; }\n")
    empty = runner.compile(runner.folder / "empty.c")
    (runner.folder / "many").mkdir()
    for number in range(60):
        os.link(empty, runner.folder / "many" / str(number))
    runner.run("---", "sh", "-c", f"for one in many/*; do $one; done; {program}; true",
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert PART in hot_labels(runner)


def test_the_advice_names_a_debug_file_of_another_build(runner):
    split(library(runner))
    tool("objcopy", "--only-keep-debug", loader(runner), runner.folder / "part.debug")
    errors = runner.run("---", loader(runner), "+./part.so", "!")
    assert "part.debug is from another build" in errors and "with -g" not in errors


@contextlib.contextmanager
def slow_server(folder, debug):
    """Gives its environment, and the event that lets it answer."""
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    release, contents = threading.Event(), debug.read_bytes()
    debug.unlink()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            release.wait(60)
            with contextlib.suppress(OSError):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(contents)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                   "no_proxy": "127.0.0.1", "DEBUGINFOD_CACHE_PATH": str(folder / "cache")}, release
        finally:
            release.set()
            server.shutdown()


def test_profiling_goes_on_while_debuginfod_is_slow(runner):
    program = shutil.copy(runner.program("steady"), runner.folder / "steady")
    with slow_server(runner.folder, split(program)) as (env, release):
        command = runner.start("--debuginfod", "---", program, env=env)
        wait_until(runner.has_sampled)
        assert not runner.rows("files")
        release.set()
        wait_until(lambda: any("steady.c" in row[0] for row in runner.rows("files")))
        errors = runner.stop(command)
    assert "debuginfod was slow" in errors and runner.totals()["dropped_samples"] == 0


def test_a_slow_debuginfod_is_not_remembered_as_having_no_file(runner):
    with slow_server(runner.folder, split(library(runner))) as (env, _):
        errors = runner.run("--debuginfod", "---", loader(runner), "+./part.so", "!", env=env)
    assert "debuginfod was slow" in errors
    assert not list((runner.folder / "cache").glob("*/debuginfo"))


def test_a_prompt_debuginfod_gives_every_sample_its_line(runner):
    with slow_server(runner.folder, split(library(runner))) as (env, release):
        release.set()
        errors = runner.run("--debuginfod", "---", loader(runner), "+./part.so", "!", env=env)
    assert hot_labels(runner) == [PART] or "debuginfod was slow" in errors
