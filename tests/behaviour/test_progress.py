"""Points in programs that were not built for causal: --progress, and Coz's binaries."""
import os
import platform
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from points_support import PROGRAMS, profile, progress, read_profile
from run_support import wait_until

pytest_plugins = ["points_support"]
needs_breakpoints = pytest.mark.usefixtures("breakpoints")
needs_watches = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


def marked_line(causal, file, mark):
    lines = (causal.root / PROGRAMS / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {mark} */" in line)


def served_line(causal):
    return marked_line(causal, "shop.c", "served")


@pytest.mark.parametrize("sampler", ["auto", "timer"])
def test_every_visit_is_counted_in_every_thread_and_process(causal, shop, sampler):
    line = f"shop.c:{served_line(causal)}"
    visits, _, done = profile(causal, "--sampler", sampler, "-p", "serve_order", "-p", line,
                              "-p", "weigh_item", "-p", "serve_order", "-p", "call:write", "---",
                              "sh", "-c", f"{shop} 6 40 500; {shop} 1 3 0")
    assert visits == {"serve_order": 243, line: 243, "weigh_item": 243 * 50, "call:write": 243}
    assert done.stdout == "served 240\nserved 3\n"


@pytest.mark.parametrize("flags", [["-no-pie"], ["-g0"]])
def test_a_function_needs_neither_dwarf_nor_a_movable_program(causal, flags):
    program = causal.compile(f"{PROGRAMS}/shop.c", *flags)
    visits, _, _ = profile(causal, "-n", 2, "-p", "serve_order", "---", program, 1, 7, 0)
    assert visits == {"serve_order": 14}


@pytest.mark.parametrize("mode, jobs", [("fork", 60), ("threads", 400), ("exec", 440),
                                        ("signal", 40)])
def test_points_follow_the_program_unseen(causal, host, mode, jobs):
    assert profile(causal, "-p", "finish_job", "---", host, mode)[0] == {"finish_job": jobs}


@pytest.mark.parametrize("point", ["file_receipt", "plugin.c:4"])
def test_a_plugin_is_found_without_samples_and_out_of_scope(causal, host, point):
    causal.compile(f"{PROGRAMS}/plugin.c", output="plugin.so")
    visits, _, _ = profile(causal, "-b", "MAIN", "-p", point, "---", host, "plugin")
    assert 0 < visits[point] <= 1000


def test_functions_that_the_profiler_calls_too_do_not_trap_for_ever(causal, shop):
    names = ["clock_gettime", "__errno_location", "sched_getcpu", "getauxval"]
    _, _, done = profile(causal, *(f"--progress={name}" for name in names), "---", shop, 2, 50, 500)
    assert done.stdout == "served 100\n"


def test_a_bare_preload_counts_too(causal, shop):
    subprocess.run([shop, "2", "9", "100"], cwd=causal.folder, check=True, capture_output=True,
                   env={**os.environ, "LD_PRELOAD": str(causal.library),
                        "CAUSAL_PROGRESS": "serve_order"})
    assert read_profile(causal.folder / "profile.causal")[0] == {"serve_order": 18}


def test_a_named_point_gets_predictions(runner, shop):
    command = runner.start("-p", "serve_order", "--speedups", "0,50", "---", shop, 1, 10**9, 500)
    wait_until(runner.has_figures)
    command.terminate()
    runner.finish(command, status=-signal.SIGTERM)
    [point] = runner.json("report")["points"]
    assert point["name"] == "serve_order" and point["lines"]


@pytest.mark.parametrize("point, code, cure", [
    ("serve_ordr", "no-such-point", "Did you mean serve_order?"),
    ("weigh", "no-such-point", "weigh_item"),
    ("elsewhere.c:3", "no-such-point", "-g"),
    ("shop.c:1", "no-code-at-point", "Try --progress shop.c:"),
    ("usdt:absent", "no-such-point", "readelf -n"),
    ("serve_order@caller=serve_al", "no-such-point", "Did you mean serve_all"),
    ("serve_order@thread=nobody", "no-visits", "within its limits"),
    ("latency:stamp", "point-inlined", "not timed"),
    ("refund_order", "no-visits", "never reached"),
    ("call:fsync", "no-visits", "--progress fsync"),
])
def test_a_point_that_cannot_be_counted_is_explained(causal, shop, point, code, cure):
    _, notes, done = profile(causal, "-p", point, "---", shop, 1, 5, 0)
    assert cure in notes[code] and cure in done.stderr
    assert "no-point" not in notes and done.stdout == "served 5\n"


def test_many_points_and_copies_need_no_perf_events(without_perf, shop):
    line = f"shop.c:{served_line(without_perf)}"
    expected = {"main": 1, "serve_all": 1, "serve_order": 2, "weigh_item": 100, line: 2,
                "stamp": 5, "call:write": 2}
    visits, _, _ = profile(without_perf, *progress(*expected), "---", shop, 1, 2, 0)
    assert visits == expected


def test_functions_that_the_profiler_calls_too_count_only_the_programs_calls(causal, shop):
    visits, _, _ = profile(causal, "-p", "sched_getcpu", "-p", "write", "---", shop, 2, 50, 500)
    assert visits.get("sched_getcpu", 0) == 0 and 100 <= visits["write"] <= 101


@pytest.mark.parametrize("point, message", [
    ("f@colour=red", "Use @program=, @thread= or @caller="),
    ("f@thread=", "exactly one value"),
    ("f@thread=a@thread=b", "exactly one value"),
    ("latency:", "names nothing"),
    ("f@program=" + 64 * "x", "longer than 63"),
])
def test_a_malformed_point_is_refused(causal, point, message):
    assert message in causal("run", "-p", point, "---", "true", status=2).stderr


def test_a_point_can_be_limited(causal, office):
    filed = f"office.c:{marked_line(causal, 'office.c', 'filed')}"
    expected = {
        "file_away": 45, "file_away@thread=jan%": 15, "file_away@thread=main": 30,
        "file_away@caller=sweep": 15, "file_away@program=clerk": 15, f"{filed}@caller=serve": 30,
        "call:write": 75, "call:write@caller=reply": 60, "call:write@thread=janitor": 15,
        "call:write@program=office@caller=sweep": 10, "send_nothing@caller=reply": 60,
        "usdt:office:order-done": 30, "usdt:order__done@program=clerk": 10,
        "latency:file_away@caller=serve": 30}
    shutil.copy(office, causal.folder / "clerk")
    visits, _, _ = profile(causal, *progress(*expected), "---", "sh", "-c",
                           "./office 20; ./clerk 10")
    assert visits == expected


@pytest.fixture
def coz_binary(causal):
    return causal.compile(f"{PROGRAMS}/coz_binary.c")


@needs_breakpoints
@needs_watches
def test_coz_latency_is_seen_between_samples(causal, coz_binary):
    visits, notes, _ = profile(causal, "--speedups", 0, "---", coz_binary, 1, 2000, 150)
    assert visits == {"round": 2000, "first": 2000} and "polled-latency" not in notes
    baselines = {point["name"]: point["baseline_ns"] for point in causal.json("report")["points"]}
    assert 0 < baselines["first"] < baselines["round"]  # bench/points checks the figures


@needs_breakpoints
@needs_watches
@pytest.mark.parametrize("arguments, why", [((3, 300, 150), "only two"),
                                            ((1, 10000000, 0), "too often")])
def test_coz_latency_that_cannot_be_watched_is_warned_of(causal, coz_binary, arguments, why):
    visits, notes, _ = profile(causal, "---", coz_binary, *arguments)
    assert visits["round"] == arguments[1] and why in notes["polled-latency"]


def test_coz_latency_without_breakpoints_is_warned_of(without_perf, coz_binary):
    visits, notes, _ = profile(without_perf, "---", coz_binary, 1, 100, 150)
    assert visits == {"round": 100, "first": 100} and "refused" in notes["polled-latency"]


@pytest.mark.skipif(not Path("/usr/include/coz.h").exists(), reason="needs Coz's own header")
def test_a_binary_built_with_cozs_header_works(causal):
    source = causal.folder / "old.c"
    source.write_text('#include <coz.h>\nint main(void) { for (int i = 0; i < 9; i++) {\n'
                      'COZ_BEGIN("wait"); COZ_END("wait"); COZ_PROGRESS_NAMED("item"); } }\n')
    assert profile(causal, "---", causal.compile(source))[0] == {"wait": 9, "item": 9}
