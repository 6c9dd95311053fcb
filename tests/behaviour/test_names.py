"""A name covers all the code made from a function, and one call passes one entry."""
import pytest
from lines_support import ask, build, entries, frames, instructions, marked, tool


def functions_by_line(binary):
    found = {}
    for chain in frames(binary, instructions(binary)):
        for frame in chain:
            if "/lines/" in frame.file:
                found.setdefault(frame.line, set()).add(frame.function)
    return found


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_pieces_belong_to_their_function(tmp_path, compiler):
    unit = build(tmp_path, f"{compiler} -std=c++20 -O2 -g -fopenmp -c -fPIC", ["bodies.cc"], "a.o")
    binary = tmp_path / "bodies.so"
    tool("g++", "-shared", unit, "-o", binary)
    by_line = functions_by_line(binary)
    coroutine, region, first, second = (by_line[marked("bodies.cc", mark)] for mark in (
        "coroutine", "region", "first lambda", "second lambda"))
    assert "web::serve" in coroutine and region == {"web::spread"}
    assert len(first) == len(second) == 1 and first != second
    names = ["serve", "web::spread", "Both::draw", "main", *first]
    assert [len(entries(binary, name)) for name in names] == [1] * len(names)
    assert len(entries(binary, "~Both")) == 1
    # Each of GCC's two forms has the whole body. Of clang's, one calls the other.
    assert len(entries(binary, "~Heir")) == (2 if compiler == "g++" else 1)


@pytest.mark.parametrize("command", ["g++ -O2 -g", "clang++ -O2 -g", "clang++ -O0 -g",
                                     "clang++ -O2 -gline-tables-only"])
def test_every_kind_of_region_belongs_to_its_function(tmp_path, command):
    unit = build(tmp_path, f"{command} -fopenmp -c -fPIC", ["regions.cc"], "a.o")
    tool("g++", "-shared", unit, "-o", tmp_path / "regions.so")
    by_line = functions_by_line(tmp_path / "regions.so")
    for name in "reduce", "block", "tasks":
        assert by_line[marked("regions.cc", name)] - {"??"} == {name}
        assert len(entries(tmp_path / "regions.so", name)) == 1


@pytest.mark.parametrize("mangling", ["", "-Csymbol-mangling-version=v0"])
@pytest.mark.parametrize("detail", ["-g", "-Cdebuginfo=line-tables-only"])
def test_rust_async_bodies_are_their_functions_and_closures_are_not(tmp_path, mangling, detail):
    if detail != "-g" and int(tool("rustc", "-V").split(".")[1]) < 71:
        pytest.skip("this rustc cannot make only line tables")
    binary = build(tmp_path, f"rustc --edition 2021 -O {detail} --crate-type cdylib {mangling}",
                   ["bodies.rs"])
    symbols = [line.split() for line in tool("nm", binary).splitlines() if "bodies" in line]
    addresses = [int(address, 16) for address, kind, _ in symbols if kind in "tT"]
    names = [frame.function for chain in frames(binary, addresses) for frame in chain]
    assert {"bodies::closures::{closure#0}", "bodies::closures::{closure#1}"} <= set(names)
    assert sum(name.endswith("::serve") for name in names) >= 2
    assert len(entries(binary, "Shop::serve")) == 1


def test_code_that_the_linker_shared_says_so(tmp_path):
    binary = build(tmp_path, "gcc -O1 -g -ffunction-sections -fuse-ld=gold -Wl,--icf=all",
                   ["alike.c"])
    shared, alone = frames(binary, entries(binary, "lend") + entries(binary, "owe"))
    assert shared[0].function in ("pay [shared with lend]", "lend [shared with pay]")
    assert alone[0].function == "owe"
    assert entries(binary, "pay") == entries(binary, "lend")


def test_zstd_sections_are_read(tmp_path):
    plain = build(tmp_path, "gcc -O2 -g")
    if "zstd" not in tool("objcopy", "--help"):
        pytest.skip("this objcopy has no zstd")
    tool("objcopy", "--compress-debug-sections=zstd", plain, tmp_path / "small")
    addresses = instructions(plain)
    assert frames(tmp_path / "small", addresses) == frames(plain, addresses)


def test_dots_after_a_link_lead_where_they_did_for_the_compiler(tmp_path):
    (tmp_path / "real" / "inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/inner")
    (tmp_path / "real" / "one.c").write_text("int main(void) { return 0; }\n")
    (tmp_path / "one.c").write_text("another file\n")
    tool("gcc", "-g", "link/../one.c", "-o", "app", cwd=tmp_path)
    binary = tmp_path / "app"
    assert frames(binary, entries(binary, "main"))[0][0].file == str(tmp_path / "real" / "one.c")
    assert ask(binary, [f"code 1 {tmp_path}/link/../one.c"])[0][0] == "found"
