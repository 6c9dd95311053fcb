"""`causal annotate`."""
import re
import subprocess

import pytest
from hotspots_support import MS, SOURCE, Run, by, parser, prose


@pytest.fixture
def profiled(causal):
    parser(causal.folder).append_to(causal.folder / "profile.causal")
    return causal


def only_file(causal, *words):
    [file] = causal.json("annotate", *words)["files"]
    return file


def test_a_function_has_samples_and_gain_per_line_and_line_zero(profiled):
    lines = by("line", only_file(profiled, "parse", "--context", 0)["lines"])
    assert {number: (line["self"]["samples"], line["inclusive"]["samples"])
            for number, line in lines.items()} == {0: (50, 50), 5: (0, 400), 6: (0, 100),
                                                   7: (0, 150)}
    assert lines[7]["text"] == "  scan(item);"
    assert lines[7]["gain"]["program_speedup"] == pytest.approx(7.5, abs=1)
    text = profiled("annotate", "parse").stdout
    assert "5.0% self and 60.0% inclusive" in text
    assert re.search(r"50 +5.0% +5.0% +0 +\(code that belongs to no line\)", text)


@pytest.mark.parametrize("name", ["app.c", "./app.c"])
def test_a_file_is_shown_around_its_samples(profiled, name):
    numbers = [line["line"] for line in only_file(profiled, name, "--context", 1)["lines"]]
    assert numbers == [*range(9), *range(30, 37)]
    text = profiled("annotate", name).stdout
    assert "...\n" in text and "2      return crc(text);" in text


def test_all_shows_every_line(profiled):
    lines = only_file(profiled, "hash", "--all")["lines"]
    assert [line["text"] for line in lines] == SOURCE.splitlines()


def test_off_cpu(profiled):
    lines = by("line", only_file(profiled, "flush", "--off-cpu")["lines"])
    assert [lines[number]["inclusive"]["share"] for number in (30, 31, 32)] == [60, 0, 20]


def test_changed_source_is_flagged_until_the_old_one_is_given(profiled):
    assert only_file(profiled, "parse")["source"] == "same"
    (profiled.folder / "old").mkdir()
    (profiled.folder / "app.c").rename(profiled.folder / "old/app.c")
    assert only_file(profiled, "parse")["source"] == "missing"
    (profiled.folder / "app.c").write_text("int shorter;\n")
    assert "has changed since the run" in prose(profiled("annotate", "parse").stdout)
    assert by("line", only_file(profiled, "parse")["lines"])[7]["inclusive"]["samples"] == 150
    assert only_file(profiled, "parse", "--source-dir", "old")["source"] == "same"


def test_names_may_leave_out_namespaces_and_template_arguments(causal):
    run = parser(causal.folder)
    run.samples("main:35;app::Table<std::pair<int, int> >::find<int>:12", 5)
    run.append_to(causal.folder / "profile.causal")
    for name in ("find", "Table::find", "app::Table::find"):
        assert causal.json("annotate", name)["self"]["samples"] == 5
    assert "Similar names: app::Table" in causal("annotate", "ind", status=1).stderr


def test_mistakes_name_their_cure(profiled):
    assert "needs a function" in profiled("annotate", status=2).stderr
    assert "hottest functions: hash" in profiled("annotate", "other.c", status=1).stderr
    assert "not on this machine" in prose(profiled("annotate", "--asm", "parse").stdout)
    assert "no line information" in prose(profiled("annotate", "scan").stdout)


TINY = """\
volatile int sink;
static inline __attribute__((always_inline)) void mix(void) { sink ^= 0x5151; }
__attribute__((noinline)) void leaf(void) { sink = 1; }
int main(void) {
  mix();
  leaf();
  return sink;
}
"""


@pytest.fixture
def compiled(causal):
    """Thirty samples on the xor inlined into main, and ten under main's call."""
    source = causal.folder / "tiny.c"
    source.write_text(TINY)
    program = causal.compile(source, "-Wl,--build-id=0x0123456789abcdef", output="app")
    code = subprocess.check_output(["objdump", "--disassemble=main", "--no-show-raw-insn", program],
                                   text=True)
    xor = re.search(r"(\w+):\t.*0x5151", code)[1]
    after_call = int(re.search(r"<leaf>\n *(\w+):", code)[1], 16)
    run = Run(causal.folder, build="0123456789abcdef")
    file = run.add("files", [str(source), ""])
    for count, frames in [(30, [("main", 5, xor), ("mix", 2, xor)]),
                          (10, [("main", 6, f"{after_call - 1:x}"), ("leaf", 3, "0")])]:
        stack = None
        for function, line, address in frames:
            frame = [function, file, line, 0, address, True, function == "mix", False]
            stack = run.add("stacks", [stack, run.add("frames", frame)])
        run.add("samples", [stack, None, None, "user", "0", count, count * MS])
    run.append_to(causal.folder / "profile.causal")
    return causal


def test_samples_land_on_their_instructions(compiled):
    [block] = compiled.json("annotate", "--asm", "main")["disassembly"]
    xor, call = [row for row in block["instructions"] if row["inclusive"]["samples"]]
    assert "0x5151" in xor["text"] and (xor["line"], xor["self"]["samples"]) == (5, 30)
    assert "<leaf>" in call["text"] and call["line"] == 6
    assert (call["self"]["samples"], call["inclusive"]["samples"]) == (0, 10)
    assert re.search(r"30 +75.0% +75.0% .*0x5151", compiled("annotate", "--asm", "main").stdout)


def test_an_inlined_function_shows_only_its_own_instructions(compiled):
    [block] = compiled.json("annotate", "--asm", "mix")["disassembly"]
    assert block["symbol"] == "main"
    assert {row["line"] for row in block["instructions"]} == {2}


def test_disassembly_needs_objdump_and_the_same_binary(compiled):
    done = compiled("annotate", "--asm", "main", env={"OBJDUMP": str(compiled.folder / "absent")})
    assert "Install binutils" in prose(done.stdout) and "leaf();" in done.stdout
    compiled.compile(compiled.folder / "tiny.c", "-O0", output="app")
    found = compiled.json("annotate", "--asm", "main")
    assert found["disassembly"] == []
    assert any("rebuilt since the run" in warning for warning in found["warnings"])
