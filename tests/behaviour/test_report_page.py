"""The HTML report, used in headless Chromium as a person would use it."""
import re
import shlex

import pytest

from page_support import (FIRST_COLUMN, MARKED_LINES, NEEDS_BROWSER,  # noqa: F401
                          browser_fixture, show_fixture)
from pipeline_support import Pipeline, large, pipeline, scaled
from report_support import Profile, add_flow, function_level, server, with_wild_figures

pytestmark = NEEDS_BROWSER


def test_it_opens_on_the_answer(causal, show):
    server(causal.folder, doubts=1)
    report = causal.json("report")
    page = show()
    assert page.texts("h1") == [report["summary"]]
    assert page.texts(".card h3") == ["app.c:2", "app.c:12", "app.c:5"]
    assert "build_tree" in page.texts(".card .here")[0]
    assert page.texts(".callers code")[0] == "handle ← main"
    assert page.texts(".card .warning p") == [report["points"][0]["lines"][0]["doubts"][0]["text"]]
    assert "7 dropped" in page.texts(".quality li")
    assert len(page.texts(".curve .band")) == 3
    axes = page.each(".curve", "[...e.querySelectorAll('.end')].map(t => t.textContent).join()")
    assert len(set(axes)) == 1


def test_the_hot_line_that_does_not_matter_lies_low_on_the_right(causal, show):
    server(causal.folder)
    page = show()
    place = "[e.cx.baseVal.value, e.cy.baseVal.value]"
    [(idle_x, idle_y)] = page.each(".mark.none .dot", place)
    assert all(x < idle_x and y < idle_y for x, y in page.each(".mark.good .dot", place))
    page.click(".mark.none .dot")
    assert page.texts("aside h3") == ["app.c:5"]


def test_sorting_filtering_and_keys(causal, show):
    server(causal.folder)
    page = show()
    page.press("2", "ArrowDown")
    assert page.texts("aside h3") == ["app.c:12"]
    page.click("th button", "Share")
    assert page.texts(FIRST_COLUMN) == ["app.c:5", "app.c:2", "app.c:8", "app.c:12"]
    page.click("th button", "Name")
    assert page.texts(FIRST_COLUMN) == ["app.c:2", "app.c:5", "app.c:8", "app.c:12"]
    page.choose("main select", page.texts("main option").index("harmful"))
    assert page.texts(FIRST_COLUMN) == ["app.c:8"]
    page.choose("main select", 0)
    page.press("/", *"Deflate")
    assert page.texts(FIRST_COLUMN) == ["app.c:5"]
    page.press("Enter", "Enter")
    assert page.each(*MARKED_LINES) == ["5"]


def test_choosing_a_point(causal, show):
    server(causal.folder, [("item", "throughput"), ("request", "latency")])
    page = show()
    for index, point in enumerate(causal.json("report")["points"]):
        page.choose("#point select", index)
        assert page.texts("h1") == [point["summary"]]


def test_flame_graph(causal, show):
    server(causal.folder)
    page = show()

    def widths():
        return dict(page.each(".flame button", "[e.textContent, parseFloat(e.style.width)]"))

    page.press("3")
    assert (widths()["app.c:5"], widths()["main"]) == (60, 28)
    assert set(page.texts(".flame .good")) >= {"main", "handle", "parse", "app.c:2", "malloc"}
    assert set(page.texts(".flame .none")) >= {"compress_log", "app.c:5", "deflate"}
    page.click(".flame button", "handle")
    assert widths()["handle"] == 100 and "deflate" not in widths()
    page.press("ArrowDown", "Enter")
    assert widths()["malloc"] == 100
    page.press("Escape", "/", *"app.c")
    assert page.texts("[role=status]") == ["Matched: 100.0% of time on the CPU (10 s)"]
    page.press(":", "5")
    assert page.texts(".flame .match") == ["app.c:5"]
    page.choose("main select", 1)
    assert list(widths()) == ["all", "start_thread", "poll_queue", "app.c:8", "futex_wait"]


def test_source_is_annotated_and_changed_source_is_left_out(causal, show):
    profile = server(causal.folder)
    page = show()
    page.press("4")
    assert page.texts(".panel.listing code") == profile.text
    assert page.texts("[data-line='5'] .share") == ["60.0%"]
    (causal.folder / "app.c").write_text("something private\n")
    show().press("4")
    assert "changed" in page.texts(".warning")[0]
    assert page.texts(".panel.listing code") == [profile.text[n - 1] for n in [2, 5, 8, 12]]
    assert "private" not in (causal.folder / "report.html").read_text()


def test_a_long_file_is_folded(causal, show):
    profile = Profile(causal.folder / "app.c", "work();\n" * 1000)
    profile.line([("main", 500)], 100, 0)
    profile.write(causal.folder / "profile.causal")
    page = show()
    page.click("nav a", "Source")
    page.wait_until("document.querySelector('.listing')")
    assert page.texts(".fold") == ["lines 1 to 495", "lines 505 to 1000"]
    page.click(".fold", "505")
    assert page.texts(".fold") == ["lines 1 to 495", "lines 705 to 1000"]


def test_the_name_of_a_card_leads_to_its_source(causal, show):
    server(causal.folder)
    page = show()
    page.click(".card h3 a", "app.c:2")
    page.wait_until("document.querySelector('.listing')")
    assert page.texts("nav a[aria-current=page]") == ["Source"]


def test_flows(causal, show):
    server(causal.folder, [("request", "flow")])
    add_flow(causal.folder / "profile.causal")
    page = show()
    assert page.texts("#point option") == [
        f"request ({metric} latency)" for metric in ["mean", "p50", "p90", "p99"]]
    page.click("nav a", "Flows")
    assert page.texts(".flows td b") == ["(begin)", "parse"]
    assert page.texts("summary") == ["10 ms: (begin) → parse"]
    assert page.each("details .waiting", "e.style.width") == ["0%", "60%"]
    edges = dict(show(address="#flows", width=400).each(
        "th", "[e.textContent, e.getBoundingClientRect().right]"))
    assert max(edges["Wait, mean"], edges["Run, mean"]) < 400


def test_light_and_dark(causal, show):
    server(causal.folder)
    colour = "getComputedStyle(document.body).backgroundColor"
    light = show(scheme="light").evaluate(colour)
    page = show(scheme="dark")
    assert page.evaluate(colour) != light
    page.press("t")
    assert page.evaluate(colour) == light


def test_text_from_the_program_stays_text(causal, show):
    text = "</script><!--<script><img src=x>&amp;<!--@SCRIPT@-->"
    profile = Profile(causal.folder / "<img src=x>.c", text + "\n", command=[text])
    profile.line([(text, 1), (text, 1)], 5000, 0.2)
    profile.point(text)
    profile.add("notes", ["note", text])
    profile.test_lines()
    profile.write(causal.folder / "profile.causal")
    page = show()
    assert page.texts("#command") == [text] and text in page.texts(".warning")
    for key in "1234":
        page.press(key)
        assert text in page.texts("main")[0] and page.texts("img") == []


def test_without_predictions_it_gives_reasons_and_hot_lines(causal, show):
    server(causal.folder, points=())
    page = show()
    assert page.texts(".warning") == causal.json("report")["warnings"] != []
    assert page.texts("td a")[0] == "app.c:5"
    assert page.texts("nav a") == ["Answer", "Flame graph", "Source"]


def test_a_copied_link_opens_the_same_view(causal, show):
    server(causal.folder, [("item", "throughput"), ("request", "latency")])
    page = show()
    page.choose("#point select", 1)
    page.press("2", "/", *"app.c:")
    page.click("th button", "Share")
    page.click(".lines td:last-child", "12.0%")
    address = page.wait_for_address("line=app.c:8")
    seen = page.texts("main")
    assert show(address=address).texts("main") == seen
    assert page.texts("aside h3") == ["app.c:8"] and page.texts(FIRST_COLUMN)[0] == "app.c:5"
    assert page.each("input, #point select", "e.value") == ["request (mean latency)", "app.c:"]


def test_back_and_reload_keep_the_place(causal, show):
    server(causal.folder)
    page = show()
    page.press("2", "ArrowDown", "ArrowDown", "Enter")
    assert page.each(*MARKED_LINES) == ["5"]
    page.back()
    assert page.texts("aside h3") == ["app.c:5"]
    page.press("3")
    page.click(".flame button", "handle")
    page.reload()
    assert "deflate" not in page.texts(".flame button")
    page.back()
    assert "deflate" in page.texts(".flame button")


def test_an_address_that_names_nothing_opens_anyway(causal, show):
    server(causal.folder)
    for tab in ["lines", "flame", "source", "gone"]:
        page = show(address=f"#{tab}?point=x&line=%zz:9&sort=-&zoom=1e9&kind=x&faster=x")
        assert "app.c" in page.texts("main")[0]


def test_callers_and_names_are_links(causal, show):
    server(causal.folder)
    page = show()
    page.click(".callers a", "main")
    assert page.each(*MARKED_LINES) == ["15"]
    page.back()
    page.click("td a", "app.c:8")
    assert page.texts("aside h3") == ["app.c:8"]


def test_escape_ends_a_search(causal, show):
    server(causal.folder)
    page = show()
    page.press("2", "/", *"deflate", "Escape")
    assert page.each("input", "e.value") == [""] and len(page.texts(FIRST_COLUMN)) == 4
    page.press("3", "/", *"deflate", "Escape")
    assert page.each("input", "e.value") == [""] and page.texts(".dimmed") == []


def test_arrow_keys_stay_in_the_list_of_points(causal, show):
    server(causal.folder, [(name, "throughput") for name in "abc"])
    page = show(address="#lines")
    page.each("#point select", "e.focus()")
    page.press("ArrowDown", "ArrowDown")
    assert page.each(":focus", "e.value") == ["c (throughput)"]


def test_source_keeps_its_name_in_view_and_marks_the_line(causal, show):
    profile = Profile(causal.folder / "app.c", "work();\n" * 390)
    profile.line([("main", 5)], 100, 0)
    profile.write(causal.folder / "profile.causal")
    page = show(address="#source?line=app.c:300")
    tops = page.each("main select, .listing [aria-current]", "e.getBoundingClientRect().top")
    assert page.each(*MARKED_LINES) == ["300"] and 40 < tops[0] < tops[1] < 880


def test_a_coz_profile_says_how_to_get_its_source(causal, show):
    (causal.folder / "src").mkdir()
    (causal.folder / "src/a.c").write_text("first();\nsecond();\n")
    (causal.folder / "private").write_text("hidden();\n")
    (causal.folder / "profile.coz").write_text("".join(
        f"experiment\tselected={line}\tspeedup={speedup}\tduration={int(1e9 - speedup * 4e8)}"
        "\tselected-samples=100\nthroughput-point\tname=item\tdelta=100\n"
        for line in ["/build/a.c:2", "../private:1"] for speedup in [0, 0.5] * 5))
    page = show("profile.coz", address="#source?line=a.c:2")
    assert "--source-dir" in page.texts(".pinned .warning")[0]
    assert page.texts(".panel.listing code") == ["(no text)"]
    page = show("profile.coz", "--source-dir", "src", address="#source?line=a.c:2")
    assert page.texts(".panel.listing code") == ["first();", "second();"]
    assert "hidden()" not in (causal.folder / "report.html").read_text()


def long_named(folder):
    profile = Profile(folder / "a_source_file_with_a_very_long_name_indeed.cc")
    prefix = "storage::(anonymous namespace)::TwoLevelIterator<std::pair<int, long>>::"
    profile.line([("main", 15), (prefix + "SkipEmptyDataBlocksForward", 2)], 7000, 0.3)
    profile.line([("main", 15), (prefix + "Next", 5)], 3000, 0.1)
    profile.point("item")
    profile.test_lines()
    profile.write(folder / "profile.causal")


@pytest.mark.parametrize("width", [400, 1000, 1360])
def test_no_figure_is_cut_off(causal, show, width):
    long_named(causal.folder)
    page = show(width=width)
    overflows = "e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 9"
    for key in "1234":
        page.press(key)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not any(page.each(".panel, th, td.figure, .caption, .caption p", overflows))


SORTS_OF_PROFILE = {
    "large": ("profile.causal", lambda folder: large(folder, 2000)),
    "functions": ("profile.causal", function_level),
    "imported": ("profile.coz", with_wild_figures),
    "no predictions": ("profile.causal", lambda folder: server(folder, points=()))}


@pytest.mark.parametrize("width", [400, 1400])
@pytest.mark.parametrize("sort", SORTS_OF_PROFILE)
def test_every_view_of_every_sort_of_profile_fits_and_survives_a_reload(causal, show, sort, width):
    name, make = SORTS_OF_PROFILE[sort]
    make(causal.folder)
    page = show(name, width=width)
    for number, title in enumerate(page.texts("nav a"), 1):
        page.press(str(number))
        if title == "What if":
            page.click(".offers button")
            page.wait_for_address("faster=")
            [point] = causal.json(*shlex.split(page.texts(".command")[0])[1:], name)["points"]
            assert page.each(".result .gain", "JSON.parse(e.dataset.estimate)[0]") == pytest.approx(
                [point["program_speedup"]], abs=0.03)
            page.each(":focus", "e.blur()")
        if title == "Lines":
            page.press("ArrowDown")
            page.wait_for_address("line=")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not any(page.each(".panel, th, td.figure", "e.scrollWidth > e.clientWidth + 1"))
        assert not re.search("NaN|undefined|Infinity", page.evaluate("content.innerHTML"))
        seen = page.texts("h1, h3, .result, .caption, main [aria-current]")
        assert page.errors() == []
        page.reload()
        assert page.texts("nav a[aria-current=page]") == [title]
        assert page.texts("h1, h3, .result, .caption, main [aria-current]") == seen


def test_an_interval_that_leaves_the_axis_is_marked(causal, show):
    profile = server(causal.folder)
    for index, (target, _, _, _, [measurement]) in enumerate(profile.experiments):
        if target == 1:
            measurement[2] += (-1) ** (index // 20) * 45_000_000
    profile.write(causal.folder / "profile.causal")
    page = show(address="#lines?line=app.c:5")
    assert page.texts("aside .badge") == ["not enough data"]
    assert "goes on to" in page.texts(".curve .cut")[0]


def test_a_wild_figure_neither_leads_nor_flattens_the_chart(causal, show):
    with_wild_figures(causal.folder)
    page = show("profile.coz")
    assert page.texts(".card h3")[0] == "a.c:1"
    assert all(abs(float(tick[:-1])) <= 100 for tick in page.texts(".shares .end"))


def test_a_doubt_of_every_figure_is_said_once(causal, show):
    profile = Profile(causal.folder / "app.c", command=["/a/long/way/to/app", "/dev/null"])
    for line in [2, 5]:
        profile.line([("main", line)], 5000, 0.2, doubts=1)
    profile.point("item")
    profile.test_lines()
    profile.write(causal.folder / "profile.causal")
    page = show()
    [doubt] = causal.json("report")["points"][0]["lines"][0]["doubts"]
    assert page.texts("main")[0].count(doubt["text"][:40]) == 1
    assert page.texts("#command") == ["app /dev/null"]


def test_a_thread_that_only_waited_does_not_borrow_its_namesakes_figure(causal, show):
    profile = Pipeline(causal.folder).run()
    profile.add("threads", [7, 9, "writer"])
    profile.add("kinds", [3, False, 0, 0, 100, 0])
    profile.add_time(2, [("writer", 16), ("pthread_cond_wait", 0)], 1000, "wait")
    profile.append_to(causal.folder / "profile.causal")
    page = show(address="#threads")
    assert len(page.texts(".thread")) == 3 and len(page.texts(".thread .figure")) == 2


def test_deep_source_keeps_room_for_its_code_on_a_phone(causal, show):
    profile = Profile(causal.folder / "app.c", " " * 32 + "work(a, b);\n")
    profile.line([("main", 1)], 100, 0)
    profile.write(causal.folder / "profile.causal")
    page = show(address="#source", width=400)
    assert page.each("[data-line='1']", "e.offsetHeight")[0] < 30


def test_a_line_with_too_few_requests_is_not_called_untested(causal, show):
    profile = server(causal.folder, [("request", "flow")])
    for target, _, _, _, [measurement] in profile.experiments:
        measurement.append([measurement[2], 400, 5 if target == 0 else 500])
    profile.write(causal.folder / "profile.causal")
    page = show(address="#answer?point=request&metric=p99")
    assert "too few requests" in page.texts("td") and "untested" not in page.texts("td")


def test_functions_that_only_pass_through_are_folded(causal, show):
    function_level(causal.folder)
    page = show()
    assert page.texts(".card h3") == ["parse", "checksum"] and "untested" not in page.texts("td")
    page.press("2")
    assert page.texts(FIRST_COLUMN) == ["parse", "checksum"]
    page.press("/", *"main")
    assert page.texts(FIRST_COLUMN) == ["main"]


def test_what_if_equals_the_command(causal, show):
    pipeline(causal.folder)
    page = show()

    def assert_equal_to_command():
        [point] = causal.json(*shlex.split(page.texts(".command")[0])[1:])["points"]
        assert page.each(".result .gain", "JSON.parse(e.dataset.estimate)")[0] == pytest.approx(
            [point["program_speedup"], point["low"], point["high"]], abs=0.03)
        assert "{function} in the thread “{thread}”".format(
            **point["next_bottleneck"]) in page.texts(".bottleneck")[0]

    page.click(".card footer a")
    assert_equal_to_command()
    for offer in ["checksum", "app.c:2-5", "threadwriter"]:
        page.click(".offers button", offer)
        assert_equal_to_command()
        page.press(*["ArrowRight"] * 3)
        assert_equal_to_command()
    seen = page.texts(".result")
    page.wait_for_address("writer%3D53")
    page.reload()
    assert page.texts(".result") == seen and "53" in seen[0]


def test_what_if_goes_on_past_a_slight_bend_as_the_command_does(causal, show):
    profile = Pipeline(causal.folder, scaled("deflate", 0.75)).run()
    profile.experiments = [row for row in profile.experiments if row[1] != 90]
    profile.append_to(causal.folder / "profile.causal")
    page = show(address="#whatif?faster=app.c:3=100&faster=app.c:8=100")
    [point] = causal.json(*shlex.split(page.texts(".command")[0])[1:])["points"]
    assert 55 < point["program_speedup"] < 68
    assert page.each(".result .gain", "JSON.parse(e.dataset.estimate)")[0][0] == pytest.approx(
        point["program_speedup"], abs=0.03)


def test_what_if_on_a_profile_of_version_1(causal, show):
    server(causal.folder)
    for changes in ["faster=app.c:2=50", "faster=app.c:2=30&faster=app.c:12=100"]:
        page = show(address=f"#whatif?{changes}")
        [point] = causal.json(*shlex.split(page.texts(".command")[0])[1:])["points"]
        assert page.each(".result .gain", "JSON.parse(e.dataset.estimate)")[0] == pytest.approx(
            [point["program_speedup"], point["low"], point["high"]], abs=0.03)


def test_the_whole_flame_graph_and_the_source_are_coloured_by_gain(causal, show):
    pipeline(causal.folder)
    page = show(address="#flame")
    assert page.texts(".flame .untested") == []
    assert page.texts(".flame .none") == ["writer", "app.c:17", "deflate"]
    page.press("4")
    assert page.each(".row.good", "e.dataset.line") == ["2", "3", "4", "8"]


def test_threads_and_who_waits_for_whom(causal, show):
    pipeline(causal.folder)
    page = show(address="#threads", width=400)
    assert page.texts(".arrow title") == ["writer waits for main"]
    assert page.texts(".thread .note")[1] == "1 thread: 70% running, 30% waiting"
    page.click("td a", "app.c:16")
    assert page.each(*MARKED_LINES) == ["16"]


@pytest.mark.full
def test_twenty_thousand_lines_are_drawn_a_page_at_a_time(causal, show):
    large(causal.folder, 20_000)
    page = show()
    for key in "134562":
        page.press(key)
        assert page.evaluate("document.querySelectorAll('*').length") < 5000
    assert page.texts("[role=status]") == ["20,001 of 20,001 lines"]
    page.evaluate("location.hash = '#lines?line=app.c:19000'")
    page.wait_until("document.querySelector('aside h3').textContent === 'app.c:19000'")
    assert len(page.texts(FIRST_COLUMN)) == 100
    page.press("Enter")
    assert page.each(*MARKED_LINES) == ["19000"]
    page.evaluate("scrollTo(0, 1e6)")
    page.wait_until("document.querySelector('[data-line=\"20019\"]')")


@pytest.mark.full
def test_many_points_make_a_small_page_that_says_what_it_left_out(causal, show):
    large(causal.folder, 1000, [f"point{number}" for number in range(256)])
    page = show(address="#lines?point=point255")
    assert (causal.folder / "report.html").stat().st_size < 3e6
    assert "left out" in page.texts(".warning")[0] and page.texts(FIRST_COLUMN)[0] == "app.c:20"
