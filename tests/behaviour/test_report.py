"""causal report, as text and JSON, and causal plot."""
import os
import re
import select
import subprocess
import time

import pytest

from report_support import Profile, function_level, server, with_wild_figures

TWO_POINTS = (("item", "throughput"), ("request", "latency"))


def words(text):
    return " ".join(text.split())


def rows(text):
    return re.findall(r"^(app\.c:\d+) +-?[\d.]+%", text, re.MULTILINE)


def test_json_ranks_lines_with_all_that_is_known(causal):
    server(causal.folder)
    report = causal.json("report")
    [point] = report["points"]
    assert (point["name"], point["kind"], point["metric"]) == ("item", "throughput", "mean")
    assert [(line["label"], line["verdict"]) for line in point["lines"]] == [
        ("app.c:2", "worth speeding up"), ("app.c:12", "worth speeding up"),
        ("app.c:5", "no effect"), ("app.c:8", "harmful")]
    best = point["lines"][0]
    assert best["location"] == f"{causal.folder}/app.c:2"
    assert (best["function"], best["share"]) == ("parse", 20)
    assert "build_tree" in best["source"]
    assert best["impact"]["low"] < best["impact"]["program_speedup"] < best["impact"]["high"]
    assert best["impact"]["program_speedup"] == pytest.approx(20, abs=1)
    assert [repr(entry["line_speedup"]) for entry in best["curve"]] == "0 25 50 75 100".split()
    assert best["callers"] == [{"share": 100, "frames": [
        {"function": "handle", "location": f"{causal.folder}/app.c:11"},
        {"function": "main", "location": f"{causal.folder}/app.c:15"}]}]
    assert [line["label"] for line in report["hottest"]][:2] == ["app.c:5", "app.c:2"]
    assert report["overhead"] == {"experiments": 8, "sampling": 2, "conductor": 0.5}
    assert report["dropped_samples"] == 7


def test_text_opens_on_the_time_saved_and_how_sure_that_is(causal):
    server(causal.folder)
    text = causal("report").stdout
    answer = re.match(r"Save (.*)% of the time \((.* to .*)\) by halving app.c:2. The ranking is "
                      r"settled. The hottest line, app.c:5, would gain nothing.", words(text))
    assert float(answer[1]) == pytest.approx(20, abs=1)
    assert f"app.c:2 {answer[1]}% {answer[2]}" in words(text)
    assert rows(text) == ["app.c:2", "app.c:12", "app.c:5", "app.c:8"]
    assert "100% from handle (app.c:11) < main" in text
    assert "experiments added 8.0%" in words(text) and "7 samples dropped" in words(text)


@pytest.mark.parametrize("columns", [40, 60, 80, 200])
def test_text_fits_the_terminal(causal, columns):
    server(causal.folder, doubts=1)
    text = causal("report", env={"COLUMNS": str(columns)}).stdout
    assert max(map(len, text.splitlines())) <= columns
    assert len(rows(text)) == 4


def test_long_names_lose_their_front_and_stay_at_80_columns(causal):
    profile = Profile(causal.folder / "a_rather_long_file_name.cc")
    profile.line([("store::(anonymous namespace)::Table<std::pair<int, a::b>>::Find", 2)], 5000,
                 0.2, doubts=1)
    profile.line([("store::internal::detail::operator<", 5)], 5000, 0.1)
    profile.point("item")
    profile.test_lines()
    profile.write(causal.folder / "profile.causal")
    text = causal("report", env={"COLUMNS": "80"}).stdout
    assert re.search(r"name.cc:2 .* to .* speeding up +Table<>::Find$", text, re.MULTILINE)
    assert re.search(r"name.cc:5 .* (detail::)?operator<$", text, re.MULTILINE)


def test_a_name_outlasts_the_marks_around_it(causal):
    (causal.folder / "stacks.folded").write_text("main;generic_perform_write_[k] 9\n")
    text = causal("hotspots", "stacks.folded", env={"COLUMNS": "47"}).stdout
    assert "  generic_perform_write\n" in text


def test_a_figure_that_says_nothing_does_not_outrank_the_answer(causal):
    with_wild_figures(causal.folder)
    text = causal("report", "profile.coz").stdout
    assert re.findall(r"^a\.c:(\d) ", text, re.MULTILINE) == ["1", "2", "3"]


def test_callers_that_only_pass_through_are_folded(causal):
    function_level(causal.folder)
    text = causal("report").stdout
    assert "by halving parse()" in words(text)
    assert re.findall(r"^(\w+)\(\) +[\d.]+%", text, re.MULTILINE) == ["parse", "checksum"]
    assert "main()" in causal("report", "--all").stdout


def test_launches_are_not_called_one_run(causal):
    profile = server(causal.folder)
    profile.write(causal.folder / "profile.causal", launches=12)
    assert "from 12 launches," in words(causal("report").stdout)


def test_colour_yields_to_no_color(causal):
    server(causal.folder)
    assert "\033[" in causal("report", env={"CLICOLOR_FORCE": "1", "NO_COLOR": ""}).stdout
    assert "\033" not in causal("report", env={"CLICOLOR_FORCE": "1", "NO_COLOR": "1"}).stdout


def test_control_characters_do_not_reach_the_terminal(causal):
    profile = Profile(causal.folder / "a\033[2J.c", "work(\033[2J);\n")
    profile.line([("g\033[2J", 1), ("f\033[2J", 1)], 5000, 0.2)
    profile.point("p\033[2J")
    profile.test_lines()
    profile.write(causal.folder / "profile.causal")
    text = causal("report").stdout
    assert "[2J" in text and "\033" not in text


def test_a_doubt_stands_beside_its_figure(causal):
    server(causal.folder, doubts=32)
    [doubt] = causal.json("report")["points"][0]["lines"][0]["doubts"]
    text = causal("report").stdout
    assert doubt["code"] == "contention"
    assert re.search(r"^app.c:2 +[\d.]+% +\[a\]", text, re.MULTILINE)
    assert words("[a] " + doubt["text"]) in words(text)
    assert words(text).count(words(doubt["text"])) == 1


def test_top_and_all(causal):
    profile = Profile(causal.folder / "app.c", "work();\n" * 14)
    for line in range(1, 14):
        profile.line([("main", line)], 500 - line, (14 - line) / 100)
    profile.line([("main", 14)], 3000, 0)
    profile.point("item")
    profile.test_lines()
    profile.write(causal.folder / "profile.causal")
    assert rows(causal("report").stdout) == [f"app.c:{n}" for n in [*range(1, 11), 14]]
    assert rows(causal("report", "--top", 2).stdout) == ["app.c:1", "app.c:2"]
    assert len(rows(causal("report", "--all").stdout)) == 14
    assert len(causal.json("report")["points"][0]["lines"]) == 14
    assert len(causal.json("report", "--top", 2)["points"][0]["lines"]) == 2


def test_choosing_a_point(causal):
    server(causal.folder, TWO_POINTS)
    [point] = causal.json("report", "--point", "request")["points"]
    assert point["summary"].split("%")[1].startswith(" of mean latency")
    assert "throughput" not in point["lines"][0]
    error = causal("report", "--point", "nope", status=1).stderr
    assert '"item"' in error and '"request"' in error


def test_a_percentile_of_a_point_that_is_no_flow_is_called_the_mean(causal):
    server(causal.folder, TWO_POINTS)
    report = causal.json("report", "--metric", "p99")
    assert {point["metric"] for point in report["points"]} == {"mean"}
    assert any("flow" in warning for warning in report["warnings"])


def test_lines_with_too_few_requests_for_a_percentile_are_named(causal):
    profile = server(causal.folder, [("request", "flow")])
    for target, _, _, _, [measurement] in profile.experiments:
        measurement.append([measurement[2], 400, 5 if target == 0 else 500])
    profile.write(causal.folder / "profile.causal")
    report = causal.json("report", "--metric", "p99")
    [point] = report["points"]
    assert point["metric"] == "p99" and len(point["lines"]) == 3
    assert any("leaves out app.c:2: too few requests" in text for text in report["warnings"])


def test_without_a_point_there_are_reasons_and_hot_lines(causal):
    server(causal.folder, points=())
    report = causal.json("report")
    assert report["points"] == [] and report["samples"] >= 10_000 and report["warnings"]
    text = causal("report").stdout
    assert text.startswith("There are no predictions.")
    assert words(report["warnings"][0]) in words(text)
    assert re.search(r"60.0% +app.c:5 +compress_log +deflate", text)


def test_an_unsettled_ranking_says_to_run_longer(causal):
    profile = Profile(causal.folder / "app.c")
    for line in [2, 5, 8, 12]:
        profile.line([("main", line)], 2500, 0.05)
    profile.point("item")
    profile.test_lines(rounds=2, speedups=[50])
    profile.write(causal.folder / "profile.causal")
    assert re.search(r"run for about \d+ \w+ more", words(causal("report").stdout.split("\n\n")[0]))


@pytest.mark.parametrize("options, cause", [
    ("--metric p95", "p95"), ("--top 0", "--top"), ("--top x", "--top"), ("--top 1 --all", "--all"),
    ("--json --html a.html", "--json"), ("--html - --open", "standard output")])
def test_bad_options(causal, options, cause):
    assert cause in causal("report", *options.split(), status=2).stderr


def test_a_page_never_replaces_a_profile(causal):
    server(causal.folder)
    before = (causal.folder / "profile.causal").read_bytes()
    assert "left alone" in causal("report", "--html", "profile.causal", status=1).stderr
    assert (causal.folder / "profile.causal").read_bytes() == before


def test_a_page_that_cannot_be_written_is_an_error(causal):
    server(causal.folder)
    assert "No such file" in causal("report", "--html", "gone/a.html", status=1).stderr
    assert "No space" in causal("report", "--html", "/dev/full", status=1).stderr


@pytest.mark.parametrize("command, page", [
    (["plot"], "profile.causal.html"),
    (["plot", "-i", "profile.causal", "-o", "a b.html"], "a b.html"),
    (["report", "--html", "r.html", "--open"], "r.html")])
def test_opening_the_page(causal, command, page):
    server(causal.folder)
    opened = causal.folder / "opened"
    causal(*command, env={"BROWSER": "missing-browser:ln -s %s opened"})
    deadline = time.monotonic() + 30
    while not opened.is_symlink() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert str(opened.readlink()) == (causal.folder / page).as_uri().replace("///", "/")
    assert (causal.folder / page).read_text() == causal("report", "--html", "-").stdout


def test_plot_without_a_display_says_where_the_page_is(causal):
    server(causal.folder)
    error = causal("plot", env={"BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}).stderr
    assert "profile.causal.html" in error and "no display" in error


def test_a_run_on_a_terminal_ends_with_findings(causal):
    program = causal.compile("examples/decoy.c")
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as output, open(terminal, "wb") as errors:
        subprocess.run([causal.command, "run", "-o", "a b.causal", "--duration", "1", "---",
                        program], cwd=causal.folder, stderr=errors, timeout=120)
        shown = b""
        while select.select([output], [], [], 0.1)[0]:
            shown += output.read(1 << 16)
    assert "causal: " + causal.json("report", "a b.causal")["summary"] in shown.decode()
    assert "`causal report 'a b.causal'` has the rest" in shown.decode()
