"""Addresses lead to the right lines and back, whichever way the program was built."""
import hashlib
import shutil

import pytest
from lines_support import (SOURCES, ask, build, entries, frames, has_lines, instructions, marked,
                           places, reference, tool)

GC = "-ffunction-sections -Wl,--gc-sections"
# With DWARF 5, binutils 2.40 misses clang's inlined calls, mistakes the first file of a unit when
# that is not the main one (as with LTO and C++), and reads no 64-bit DWARF. LLVM judges those.
GNU, LLVM = "addr2line", "llvm-addr2line"
C_BUILDS = [
    ("gcc -O0 -g", GNU),
    ("gcc -O2 -gdwarf-2", GNU),
    ("gcc -O2 -gdwarf-4", GNU),
    ("gcc -O2 -gdwarf-5", GNU),
    ("gcc -O2 -g -gdwarf64", LLVM),
    ("gcc -O2 -g1", GNU),
    ("gcc -O2 -g -fno-pie -no-pie", GNU),
    ("gcc -O2 -g -shared -fPIC", GNU),
    ("gcc -O2 -g -flto", LLVM),
    ("gcc -O2 -gdwarf-4 -flto", GNU),
    ("clang -O2 -gdwarf-4", GNU),
    ("clang -O2 -gdwarf-5", LLVM),
    ("clang -O2 -gline-tables-only", LLVM),
    ("clang -O2 -g -flto", LLVM),
]


def assert_agrees(binary, command, addresses=None):
    addresses = addresses or instructions(binary)
    ours = frames(binary, addresses)
    assert places(ours) == places(reference(command, binary, addresses))
    assert sum(chain[0].line > 0 for chain in ours) > 20
    return ours


def all_frames(binary, *words):
    return frames(binary, instructions(binary), *words)


def functions_in(chains):
    return {frame.function for chain in chains for frame in chain}


@pytest.mark.parametrize("command, oracle", C_BUILDS)
def test_c_agrees_with_addr2line(tmp_path, command, oracle):
    chains = assert_agrees(build(tmp_path, command), oracle)
    assert ["mix", "mix_twice", "cloned"] in [[f.function for f in chain] for chain in chains]


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu"])
def test_compressed_dwarf_gives_what_plain_dwarf_gives(tmp_path, method):
    plain = build(tmp_path, "gcc -O2 -g", name="plain")
    assert all_frames(build(tmp_path, f"gcc -O2 -g -gz={method}")) == all_frames(plain)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", [4, 5])
def test_split_dwarf_gives_what_whole_dwarf_gives(tmp_path, compiler, version):
    whole = build(tmp_path, f"{compiler} -O2 -gdwarf-{version}", name="whole")
    split = build(tmp_path, f"{compiler} -O2 -gdwarf-{version} -gsplit-dwarf")
    expected = all_frames(whole)
    assert all_frames(split) == expected
    for part in tmp_path.glob("*.dwo"):
        part.unlink()
    assert ask(split, ["about"])[0][2].endswith(".dwo")
    assert [chain[0][1:] for chain in all_frames(split)] == [chain[0][1:] for chain in expected]


@pytest.mark.parametrize("command", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-4",
                                     "clang -gdwarf-5", "gcc -g -fuse-ld=gold",
                                     "clang -g -fuse-ld=lld"])
def test_discarded_functions_leave_no_trace(tmp_path, command):
    if "-fuse-ld" in command:
        tool("ld." + command.split("=")[1], "--version")
    kept = build(tmp_path, f"{command} -O2 -ffunction-sections", name="kept")
    binary = build(tmp_path, f"{command} -O2 {GC}")
    expected = [chain for chain in all_frames(kept) if chain[-1].function != "unused"]
    assert all_frames(binary) == expected
    assert entries(binary, "unused") == []
    assert ask(binary, [f"line {marked('main.c', 'discarded')} main.c"])[0][0] == "no code"


@pytest.mark.parametrize("command, oracle", [("g++ -O2 -gdwarf-4", GNU), ("g++ -O2 -g", LLVM),
                                             ("g++ -O2 -g -flto", LLVM),
                                             ("clang++ -O2 -g", LLVM)])
def test_cpp_names_are_demangled(tmp_path, command, oracle):
    binary = build(tmp_path, command, ["names.cc"])
    assert {"main", "shop::Basket<long>::add", "shop::pay",
            "shop::(anonymous namespace)::hidden"} <= functions_in(assert_agrees(binary, oracle))
    copies = {"pay": 2, "shop::pay": 2, "_ZN4shop3payEi": 1, "Basket::add": 1, "hidden": 1,
              "shop::Basket<long>::add": 1, "ay": 0, "hop::pay": 0}
    assert {name: len(entries(binary, name)) for name in copies} == copies
    assert ask(binary, [f"code {marked('names.cc', 'library call')} names.cc"])[0][0] == "found"


@pytest.mark.parametrize("flags", ["", "-Csymbol-mangling-version=v0"])
def test_rust(tmp_path, flags):
    binary = build(tmp_path, f"rustc -O -g {flags}", ["tally.rs"])
    (total,) = entries(binary, "tally::total")
    addresses = instructions(binary)
    sample = addresses[::97] + [address for address in addresses if total <= address < total + 64]
    assert "tally::total" in functions_in(assert_agrees(binary, LLVM, sample))
    assert ask(binary, [f"code {marked('tally.rs', 'library call')} tally.rs"])[0][0] == "found"


@pytest.mark.parametrize("version", [4, 5])
def test_fortran(tmp_path, version):
    binary = build(tmp_path, f"gfortran -O2 -gdwarf-{version}", ["series.f90"])
    assert {"harmonic", "series"} <= functions_in(assert_agrees(binary, GNU))
    assert entries(binary, "__sums_MOD_harmonic")[0] in entries(binary, "harmonic")


@pytest.mark.parametrize("command", ["gcc -O0 -g", "gcc -O2 -g", "gcc -O2 -g -flto",
                                     "clang -O1 -g"])
def test_each_copy_of_a_line_has_one_entry(tmp_path, command):
    binary = build(tmp_path, command)
    inner, call, comment = ask(binary, [f"line {marked('mix.h', 'three copies')} lines/mix.h",
                                        f"line {marked('main.c', 'inlined call')} ./main.c",
                                        f"line {marked('main.c', 'comment')} {SOURCES}/main.c"])
    assert inner[0] == "found" and len(inner[2:]) == len(entries(binary, "mix")) == 3
    assert call[0] == "found" and len(call[2:]) == 1
    assert frames(binary, [int(call[2], 16)])[0][-1].function == "cloned"
    assert comment == ["no code", str(marked("main.c", "after comment"))]
    assert [answer[0] for answer in ask(binary, ["line 7 ix.h", "line 0 main.c"])] == [
        "unknown file", "no code"]
    assert len(entries(binary, "main")) == len(entries(binary, "cloned")) == 1


@pytest.mark.parametrize("compiler", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-5"])
@pytest.mark.parametrize("new, recorded", [("/old", "/old/src/main.c"), (".", "src/main.c"),
                                           ("./pkg", "pkg/src/main.c")])
def test_remapped_paths(tmp_path, compiler, new, recorded):
    shutil.copytree(SOURCES, tmp_path / "src")
    tool(*compiler.split(), "-O2", f"-fdebug-prefix-map={tmp_path}={new}", "src/main.c",
         "src/../src/other.c", "-o", "app", cwd=tmp_path)
    binary = tmp_path / "app"
    main = entries(binary, "main")
    assert frames(binary, main)[0][-1].file == recorded
    assert frames(binary, main, "/ol=/no", f"{new}=/here")[0][-1].file == "/here/src/main.c"


def test_without_dwarf_names_come_from_symbols(tmp_path):
    bare = build(tmp_path, "gcc -O2 -Wl,--build-id=none", name="bare")
    chains = all_frames(bare)
    assert {"main", "cloned", "other"} <= functions_in(chains)
    assert not any("." in name for name in functions_in(chains))
    assert ask(bare, ["about"])[0][:2] == [
        "no lines", "sha256:" + hashlib.sha256(bare.read_bytes()).hexdigest()]
    full = build(tmp_path, "gcc -O2 -g")
    assert all_frames(full, "--symbols-only") == chains
    assert not has_lines(full, "--symbols-only")
