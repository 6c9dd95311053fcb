"""The public headers compile cleanly everywhere, and do nothing without the profiler."""
import subprocess

import pytest

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wundef", "-Wconversion", "-Werror"]
DIALECTS = [(compiler, "c", standard) for compiler in ("gcc", "clang")
            for standard in ("c99", "c11")]
DIALECTS += [(compiler, "c++", f"c++{year}") for compiler in ("g++", "clang++")
             for year in (11, 14, 17, 20)]


def output_of(causal, compiler, *flags):
    subprocess.run([compiler, "-O2", *STRICT, *flags, f"-I{causal.root}/include",
                    f"-I{causal.root}/include/causal/compat",
                    causal.root / "tests/programs/every_macro.c"], cwd=causal.folder, check=True)
    return subprocess.check_output([causal.folder / "a.out"], stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("compiler, language, standard", DIALECTS)
def test_macros_need_no_link_flag_and_no_profiler(causal, compiler, language, standard):
    assert output_of(causal, compiler, "-x", language, f"-std={standard}") == "0 flows\n"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_disabled_macros_leave_no_trace(causal, compiler):
    assert output_of(causal, compiler, "-DCAUSAL_DISABLE") == "0 flows\n"
    assert b"causal_hooks_v1" not in (causal.folder / "a.out").read_bytes()


def test_c_and_cpp_files_link_together(causal):
    other = causal.folder / "other.cc"
    other.write_text("#include <causal.h>\nvoid other() { CAUSAL_PROGRESS; }\n")
    assert output_of(causal, "gcc", other) == "0 flows\n"
