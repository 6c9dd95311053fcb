"""`causal hotspots`."""
import re
import unicodedata

import pytest
from hotspots_support import Run, by, parser, prose


@pytest.fixture
def profiled(causal):
    parser(causal.folder).append_to(causal.folder / "profile.causal")
    return causal


def samples(rows, cost="self", key="function"):
    return {row[key]: row[cost]["samples"] for row in rows if row[cost]["samples"]}


def test_functions_count_recursion_once_and_keep_inlined_frames(profiled):
    rows = profiled.json("hotspots")["hotspots"]
    assert list(samples(rows).items()) == [("hash", 400), ("[kernel]", 300), ("scan", 150),
                                           ("vfs_write", 100), ("parse", 50)]
    assert samples(rows, "inclusive")["parse"] == 600
    assert [row["function"] for row in rows if row["inlined"]] == ["hash"]
    assert rows[0]["self"]["share"] == 40
    assert rows[0]["self"]["share_error"] == pytest.approx(3.03, abs=0.01)


def test_kernel_time_is_shown_as_such(profiled):
    text = profiled("hotspots").stdout
    assert "40.0% in the kernel" in text and "[kernel] vfs_write" in text
    assert profiled.json("hotspots")["total"]["kernel_ns"] == 400_000_000


def test_user_lines_take_the_time_of_libraries_and_stand_beside_their_gain(profiled):
    rows = profiled.json("hotspots", "--by", "user-line")["hotspots"]
    assert samples(rows, key="line") == {2: 400, 31: 400, 7: 150, None: 50}
    lines = by("line", rows)
    assert lines[2]["gain"]["program_speedup"] == pytest.approx(20, abs=1)
    assert lines[31]["gain"]["program_speedup"] == pytest.approx(0, abs=1)
    assert lines[35]["gain"] is None
    assert "app.c:0" in profiled("hotspots", "--by", "line").stdout


def test_a_function_shows_the_gain_of_its_best_line(profiled):
    gain = by("function", profiled.json("hotspots")["hotspots"])["parse"]["gain"]
    assert gain["location"].endswith("app.c:7")
    assert re.search(r"\+\d\.\d% \[.*\] +parse +app.c:7", profiled("hotspots").stdout)


def test_callers_and_callees(profiled):
    [row] = profiled.json("hotspots", "--function", "parse")["hotspots"]
    assert samples(row["callers"], "cost") == {"main": 600, "parse": 100}
    assert samples(row["callees"], "cost") == {"hash": 400, "scan": 150, "parse": 100}
    text = profiled("hotspots", "--function=parse").stdout
    assert re.search(r"Called by\n.*\n *60.0%.* main", text)


def test_threads(profiled):
    threads = profiled.json("hotspots", "--by", "thread")["threads"]
    assert samples(threads, "cost", "name") == {"main": 600, "writer": 400}
    assert "hash (inlined) (67%)" in profiled("hotspots", "--by", "thread").stdout
    for thread in ("writer", 8):
        rows = profiled.json("hotspots", "--thread", thread)["hotspots"]
        assert samples(rows) == {"[kernel]": 300, "vfs_write": 100}


def test_threads_of_one_name_can_be_pooled(causal):
    run = parser(causal.folder)
    run.samples("start_thread;flush:31", 500, thread=(9, "writer"))
    run.append_to(causal.folder / "profile.causal")
    assert len(causal.json("hotspots", "--by", "thread")["threads"]) == 3
    threads = causal.json("hotspots", "--by", "thread-name")["threads"]
    assert samples(threads, "cost", "name") == {"writer": 900, "main": 600}


def test_rows_that_say_nothing_are_counted_but_not_listed(profiled):
    text = profiled("hotspots").stdout
    assert "main" in text and "start_thread" not in text and "2 more" in text
    assert "start_thread" in profiled("hotspots", "--top", 0).stdout
    assert "start_thread" in profiled("hotspots", "--sort", "inclusive").stdout


def test_off_cpu_names_the_line_and_the_lock(profiled):
    found = profiled.json("hotspots", "--off-cpu")
    assert samples(found["hotspots"], key="line") == {30: 60, 7: 20, 32: 20}
    assert by("line", found["hotspots"])[7]["gain"] is None  # its gain is not that of its wait
    [lock] = found["locks"]
    assert lock["address"] == "0x4040"
    assert samples(lock["hotspots"], "cost", "line") == {30: 60, 7: 20}
    text = profiled("hotspots", "--off-cpu").stdout
    assert "app.c:30 (75%), app.c:7 (25%)" in text and re.search("sleep .*app.c:32", text)


def test_sort_and_top(profiled):
    rows = profiled.json("hotspots", "--sort", "inclusive", "--top", 2)["hotspots"]
    assert [row["function"] for row in rows] == ["parse", "main"]
    assert "7 more" in profiled("hotspots", "--top", 2).stdout


def test_folded_stacks(causal):
    stacks = "main;walk;walk 3\nmain;read file 1\n"
    (causal.folder / "stacks.txt").write_text(stacks)
    found = causal.json("hotspots", "stacks.txt")
    assert samples(found["hotspots"], "inclusive") == {"walk": 3, "read file": 1, "main": 4}
    assert found["total"]["time_ns"] is None and found["warnings"] == []
    assert causal("hotspots", "-", input=stacks).stdout.startswith("4 samples.")
    timed = causal.json("hotspots", "--unit", "ms", "stacks.txt")["total"]
    assert timed["time_ns"] == 4_000_000 and timed["share_error"] is None


@pytest.mark.parametrize("columns", [40, 60, 80, 200])
@pytest.mark.parametrize("words", [[], ["--by=line"], ["--by=thread"], ["--off-cpu"]])
def test_output_fits_and_cannot_steer_the_terminal(causal, columns, words):
    run = parser(causal.folder)
    run.samples("main:35;\x1b[2J" + "名前" * 90, 900, thread=(9, "\x1b]0;title\a"))
    run.append_to(causal.folder / "profile.causal")
    text = causal("hotspots", *words, env={"COLUMNS": str(columns)}).stdout
    assert "\x1b" not in text
    assert max(sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)
               for line in text.splitlines()) <= columns


def test_no_color_wins(profiled):
    assert "\x1b[32m" in profiled("hotspots", env={"CLICOLOR_FORCE": "1", "NO_COLOR": ""}).stdout
    assert "\x1b" not in profiled("hotspots", env={"CLICOLOR_FORCE": "1", "NO_COLOR": "1"}).stdout


def test_an_empty_profile_says_why(causal):
    Run(causal.folder).append_to(causal.folder / "profile.causal")
    assert "No samples were taken" in prose(causal("hotspots").stdout)
    assert causal.json("hotspots", "--off-cpu")["hotspots"] == []


@pytest.mark.parametrize("words, status, cure", [
    (["--by", "file"], 2, "function, line, user-line, thread"),
    (["--sort", "name"], 2, "self, inclusive"),
    (["--top", "-1"], 2, "0 for all"),
    (["--function", "pars"], 1, "Similar names: parse."),
    (["--thread", "reader"], 1, "--by thread"),
    (["--point", "other"], 1, "points: item."),
])
def test_mistakes_name_their_cure(profiled, words, status, cure):
    done = profiled("hotspots", *words, status=status)
    assert cure in done.stderr and not done.stdout


def test_a_real_run_serves_hotspots_and_annotate(causal):
    program = causal.compile("bench/programs/text_statistics.c")
    causal("run", "---", program, env={"TRUTH_SECONDS": "1"})
    found = causal.json("hotspots")
    assert sum(samples(found["hotspots"]).values()) == found["total"]["samples"]
    [sort] = causal.json("hotspots", "--function", "sort")["hotspots"]
    assert {caller["function"] for caller in sort["callers"]} == {"main", "sort"}
    annotated = causal.json("annotate", "--asm", "checksum")
    assert annotated["files"][0]["source"] == "same"
    assert sum(row["inclusive"]["samples"] for block in annotated["disassembly"]
               for row in block["instructions"]) == annotated["inclusive"]["samples"] > 0
