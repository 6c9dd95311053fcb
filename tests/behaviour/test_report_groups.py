"""Reports of profiles in which experiments on groups give every line a figure."""
import re

import pytest

from hotspots_support import prose
from pipeline_support import STAGES, Pipeline, pipeline
from report_support import MS, Profile


def test_json_has_lines_then_functions_files_and_threads(causal):
    pipeline(causal.folder)
    [point] = causal.json("report")["points"]
    assert list(dict.fromkeys(line["kind"] for line in point["lines"])) == [
        "line", "function", "file", "thread"]
    assert {line["function"] for line in point["lines"] if line.get("passes_through")} == {
        "main", "handle"}
    assert (point["lines"][0]["basis"], point["method"]) == ("group", "virtual")
    [loop] = point["ranges"]
    assert (loop["line"], loop["last_line"]) == (2, 5)
    assert loop["impact"]["program_speedup"] == pytest.approx(30, abs=1)


def test_it_says_why(causal):
    pipeline(causal.folder)
    why = causal.json("report")["points"][0]["why"]
    assert why[0].startswith('The thread "main" sets the pace')
    assert re.match(r'Though app.c:17 .* does not matter: .* "writer", which already waits 30% of '
                    r'its time at app.c:16, probably for the thread "main"', why[1])
    assert re.match(r'Gains from app.c:3 stop near 30%, .* 7\d% .* "writer" takes over', why[2])
    assert " ".join(why) in prose(causal("report").stdout)


def test_text_ranks_what_one_can_act_on(causal):
    pipeline(causal.folder)
    text = causal("report").stdout
    assert re.findall(r"^(\w+)\(\) +[\d.]+%", text, re.MULTILINE) == ["parse", "checksum", "writer"]
    assert re.search(r"^app.c:2-5 +[\d.]+%.* parse +for \(", text, re.MULTILINE)


def test_a_long_loop_with_a_label_in_it_is_joined(causal):
    text = "do {\n" + "  step();\n" * 25 + "again:\n" + "  step();\n" * 25 + "} while (more);\n"
    work = {(("main", 2),): 500, (("main", 50),): 500}
    Pipeline(causal.folder, {"main": work}, text).run().append_to(causal.folder / "profile.causal")
    [loop] = causal.json("report")["points"][0]["ranges"]
    assert (loop["line"], loop["last_line"]) == (1, 53)


def test_workers_that_another_thread_may_feed_are_not_said_to_wait_for_each_other(causal):
    profile = Pipeline(causal.folder, {"main": {(("main", 21),): 50},
                                       "writer": {(("writer", 17),): 700}}).run()
    profile.add_time(1, [("writer", 16), ("pthread_cond_wait", 0)], 700, "wait")
    profile.tables["samples"][-1][1] = profile.add("threads", [7, 9, "writer"])
    profile.append_to(causal.folder / "profile.causal")
    why = causal.json("report")["points"][0]["why"]
    assert why[1] == "They wait 50% of their time at app.c:16."


def test_noise_is_not_given_as_a_reason(causal):
    profile = Pipeline(causal.folder, {"main": STAGES["main"]}).run()
    for _, speedup, _, _, [window], *_ in profile.experiments:
        if speedup:
            window[2] = round(50 * MS * (0.97 + profile.random.gauss(0, 0.3)))
    profile.append_to(causal.folder / "profile.causal")
    why = " ".join(causal.json("report")["points"][0]["why"])
    assert "About" not in why


def test_whatif_spells_its_figure_and_names_as_the_report_does(causal):
    name = "store::(anonymous namespace)::parse"
    work = {((name, 3),): 995, (("checksum", 8),): 5}
    Pipeline(causal.folder, {"main": work}).run().append_to(causal.folder / "profile.causal")
    text = prose(causal("whatif", "--faster", "app.c:8=50").stdout)
    assert re.match(r"Saves 0\.2\d% .* most of all in store::parse\.$", text.strip())


def test_without_the_source_neighbours_are_joined(causal):
    pipeline(causal.folder)
    (causal.folder / "app.c").unlink()
    [loop] = causal.json("report")["points"][0]["ranges"]
    assert (loop["line"], loop["last_line"]) == (2, 4)


def test_hotspots_give_a_function_its_own_gain(causal):
    pipeline(causal.folder)
    gains = {row["function"]: row["gain"] for row in causal.json("hotspots")["hotspots"]}
    assert gains["parse"]["program_speedup"] == pytest.approx(30, abs=1)


def test_hotspots_place_a_lock_where_it_is_used_and_not_in_its_class(causal):
    profile = Pipeline(causal.folder).run()
    profile.add_time(0, [("main", 21), ("Mutex::lock", 1), ("pthread_mutex_lock", 0)], 900, "wait")
    [frame] = [frame for frame in profile.tables["frames"] if frame[0] == "Mutex::lock"]
    frame[1], frame[6] = profile.add("files", ["/mutex.h", ""]), True
    profile.append_to(causal.folder / "profile.causal")
    assert re.search(r"^0x40 .* app.c:21 \(75%\)", causal("hotspots", "--off-cpu").stdout, re.M)


def test_the_speedup_that_was_asked_for_is_the_one_shown(causal):
    profile = Profile(causal.folder / "app.c")
    profile.line([("main", 2)], 4000, 0.2)
    profile.point("item")
    profile.test_lines(speedups=[100])
    profile.write(causal.folder / "profile.causal")
    text = prose(causal("report").stdout)
    saved = re.match(r"Save ([\d.]+)% of the time \S+ to \S+ by removing all the time of", text)[1]
    assert float(saved) == pytest.approx(40, abs=1) and f"app.c:2 {saved}%" in text
    assert "if the code took no time at all" in text


def test_whatif_takes_a_name_as_the_report_spells_it(causal):
    work = {(("List<int, long>::next", 3),): 1000}
    Pipeline(causal.folder, {"main": work}).run().append_to(causal.folder / "profile.causal")
    assert "List<>::next()" in causal("report").stdout
    assert "Saves" in causal("whatif", "--faster", "List<>::next()=50").stdout


def test_pools_that_start_in_one_function_have_names_of_their_own(causal):
    profile = Pipeline(causal.folder, {
        "main": {(("main", 21),): 100}, "a": {(("pool", 15), ("parse", 3)): 1000},
        "b": {(("pool", 15), ("checksum", 8)): 200}}).run()
    for thread in profile.tables["threads"]:
        thread[2] = "main"
    profile.append_to(causal.folder / "profile.causal")
    saved = {line["label"]: line["impact"]["program_speedup"]
             for line in causal.json("report")["points"][0]["lines"] if line["kind"] == "thread"}
    assert set(saved) == {"thread:main", "thread:pool/parse", "thread:pool/checksum"}
    for label, percent in saved.items():
        [point] = causal.json("whatif", "--faster", f"{label}=50")["points"]
        assert point["program_speedup"] == pytest.approx(percent, abs=0.1)


def test_work_is_not_shown_as_visits(causal):
    Pipeline(causal.folder).run(["work"]).append_to(causal.folder / "profile.causal")
    text = prose(causal("report").stdout)
    assert "the program's own work" in text and "visits" not in text


def test_a_program_without_lines_is_ranked_by_function(causal):
    profile = Pipeline(causal.folder).run()
    for frame in profile.tables["frames"]:
        frame[1:6] = [None, 0, 0 if frame[5] else None, "0", False]
    profile.tables["targets"] = []
    profile.append_to(causal.folder / "profile.causal", has_lines=False)
    assert re.match(r"Save \S+ of the time .* by halving parse\(\)", causal("report").stdout)
