"""The HTML report, used in headless Chromium as a person would use it."""
import pytest

from chromium import Chromium, find_chromium
from report_support import Profile, add_flow, server

pytestmark = pytest.mark.skipif(not find_chromium(), reason="needs chromium on PATH")
FIRST_COLUMN = ".lines td:first-child"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Chromium(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def show(causal, chromium):
    """Opens the page of profile.causal. It must cause no error, and fetch nothing."""
    path = causal.folder / "report.html"

    def open_page(scheme="light"):
        causal("report", "--html", path)
        chromium.open(path, scheme)
        return chromium

    yield open_page
    assert chromium.errors() == []
    assert chromium.requests() == [path.as_uri()]


def test_it_opens_on_the_answer(causal, show):
    server(causal.folder, doubts=1)
    report = causal.json("report")
    page = show()
    assert page.texts("h1") == [report["summary"]]
    assert page.texts(".card h3") == ["app.c:2", "app.c:12", "app.c:5"]
    assert "build_tree" in page.texts(".card .here")[0]
    assert page.texts(".callers code")[0] == "handle ← main"
    assert page.texts(".card .warning") == [report["points"][0]["lines"][0]["doubts"][0]["text"]]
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
    page.click("th button", "Line")
    assert page.texts(FIRST_COLUMN) == ["app.c:2", "app.c:5", "app.c:8", "app.c:12"]
    page.choose("main select", 3)
    assert page.texts(FIRST_COLUMN) == ["app.c:8"]
    page.choose("main select", 0)
    page.press("/", *"Deflate")
    assert page.texts(FIRST_COLUMN) == ["app.c:5"]
    page.press("Enter", "Enter")
    assert page.each(":focus", "e.closest('.row').dataset.line") == ["5"]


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
    assert sorted(page.texts(".flame .good")) == ["app.c:12", "app.c:2", "malloc"]
    page.click(".flame button", "handle")
    assert widths()["handle"] == 100 and "deflate" not in widths()
    page.press("ArrowDown", "Enter")
    assert widths()["malloc"] == 100
    page.press("Escape", "/", *"app.c")
    assert page.texts("[role=status]") == ["Matched: 10 s, 100.0%"]
    page.press(":", "5")
    assert page.texts(".flame .match") == ["app.c:5"]
    page.choose("main select", 1)
    assert list(widths()) == ["all", "start_thread", "poll_queue", "app.c:8", "futex_wait"]


def test_source_is_annotated_and_changed_source_is_left_out(causal, show):
    profile = server(causal.folder)
    page = show()
    page.press("4")
    assert page.texts(".listing code") == profile.text
    assert page.texts("[data-line='5'] .share") == ["60.0%"]
    (causal.folder / "app.c").write_text("something private\n")
    show().press("4")
    assert "changed" in page.texts(".warning")[0]
    assert page.texts(".listing code") == [profile.text[n - 1] for n in [2, 5, 8, 12]]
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
    page.click(".card h3 button", "app.c:2")
    page.wait_until("document.querySelector('.listing')")
    assert page.texts("nav a[aria-current=page]") == ["Source"]


def test_flows(causal, show):
    server(causal.folder, [("request", "flow")])
    add_flow(causal.folder / "profile.causal")
    page = show()
    assert page.texts("#point option") == [
        f"request ({metric} latency)" for metric in ["mean", "p50", "p90", "p99"]]
    page.press("5")
    assert page.texts(".flows td b") == ["(begin)", "parse"]
    assert page.texts("summary") == ["10 ms: (begin) → parse"]
    assert page.each("details .waiting", "e.style.width") == ["0%", "60%"]


def test_light_and_dark(causal, show):
    server(causal.folder)
    colour = "getComputedStyle(document.body).backgroundColor"
    light = show("light").evaluate(colour)
    page = show("dark")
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
    assert page.texts("td:first-child")[0] == "app.c:5"
    assert page.texts("nav a") == ["Answer", "Flame graph", "Source"]


def test_five_thousand_lines_are_drawn_a_page_at_a_time(causal, show):
    profile = Profile(causal.folder / "app.c", "work();\n" * 5000)
    for line in range(1, 5001):
        profile.line([(f"f{line}", line)], 2, 0)
    profile.point("item")
    profile.test_lines(rounds=2, speedups=[50])
    profile.write(causal.folder / "profile.causal")
    page = show()
    for key in "1342":
        page.press(key)
        assert page.evaluate("document.querySelectorAll('*').length") < 5000
    assert page.texts("[role=status]") == ["5,000 of 5,000 lines"]
    page.press("/", *"f4321")
    assert page.texts(FIRST_COLUMN) == ["app.c:4321"]
    page.press("Enter", "Enter")
    assert page.each(":focus", "e.closest('.row').dataset.line") == ["4321"]
    page.evaluate("scrollTo(0, 1e6)")
    page.wait_until("document.querySelector('[data-line=\"5000\"]')")
