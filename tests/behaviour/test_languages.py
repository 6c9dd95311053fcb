"""Node, the JVM, Go, and interpreters whose lines cannot be seen."""
import os
import shutil
import subprocess

import pytest
from languages_support import (SOURCES, each_go, each_java, each_node, is_in_order, line,
                               run_until_sampled, stacks, user_lines)


@each_node
@pytest.mark.parametrize("flags", [[], ["--expose-gc", "--stress-compaction"]],
                         ids=["plain", "moved"])
def test_javascript_has_lines(runner, node, flags):
    wanted = line("mixer.js", "inlined"), line("app.js", "library")
    found = run_until_sampled(runner, wanted, node, *flags, SOURCES / "app.js", samples=40)
    assert [found[name]["function"] for name in wanted] == ["step", "encode"]
    assert {name.partition(":")[0] for name in found} == {"app.js", "mixer.js"}
    assert any(is_in_order(["mix", "step"], stack) for stack in stacks(runner))
    assert "no-script-lines" not in runner.notes()
    assert set(os.listdir(runner.folder)) == {"profile.causal", "stop"}


@each_node
def test_builtins_that_compiled_code_calls_have_names(runner, node):
    (runner.folder / "sum.js").write_text("""const map = new Map([['a', 1], ['b', 2]]);
        function sum(keys) { let n = 0; for (let i = 0; i < 1e6; i++) n += map.get(keys[i & 1]); }
        while (!require('fs').existsSync('stop')) sum(['a', 'b']);""")
    run_until_sampled(runner, ["sum.js:2"], node, "sum.js", samples=150)
    called = {stack[-1] for stack in stacks(runner) if stack[-2:-1] == ["sum"]}
    assert any("FindOrderedHash" in name for name in called)


@each_node
def test_node_sees_no_change(causal, node):
    script = """const { Worker } = require('worker_threads');
        new Worker('console.log(process.execArgv.length, process.env.NODE_OPTIONS)',
                   {eval: true})"""
    done = causal("run", "-q", "---", node, "-e", script)
    assert done.stdout == subprocess.check_output([node, "-e", script], text=True)
    assert not done.stderr


@pytest.mark.full
@each_java
def test_java_has_lines(runner, java):
    (runner.folder / "src").mkdir()
    source = shutil.copy(SOURCES / "App.java", runner.folder / "src")
    subprocess.run([f"{os.path.realpath(java)}c", "-d", runner.folder / "classes", source],
                   check=True)
    wanted = line("App.java", "own"), line("App.java", "library")
    found = run_until_sampled(runner, wanted, java, "-cp", "classes", "App", samples=200)
    assert [found[name]["function"] for name in wanted] == ["App.mix", "App.main"]
    assert {row["file"] for row in found.values()} == {source}
    assert any(is_in_order(["App.main", "java.util.DualPivotQuicksort.sort"], stack)
               for stack in stacks(runner))
    assert "no-script-lines" not in runner.notes()
    done = runner("run", "-q", "---", java, "-cp", "classes", "App")
    assert (done.stdout, done.stderr) == ("done\n", "")


def build_go(runner, go, *flags, cgo):
    subprocess.run([go, "build", *flags, "-o", runner.folder / "app", SOURCES / "app.go"],
                   check=True,
                   env={**os.environ, "CGO_ENABLED": str(cgo), "CC": "gcc", "GOPROXY": "off"})
    return runner.folder / "app"


@pytest.mark.full
@each_go
@pytest.mark.parametrize("flags", [[], ["-buildmode=pie"]], ids=["fixed", "pie"])
def test_go_charges_its_library_to_the_calling_line(runner, go, flags):
    program = build_go(runner, go, "-ldflags=-linkmode=external", *flags, cgo=1)
    wanted = [line("app.go", mark) for mark in ("own", "frameless", "library")]
    found = run_until_sampled(runner, wanted, program, samples=20)
    assert {name.partition(":")[0] for name in found} == {"app.go"}
    assert all("main.search" in stack for stack in stacks(runner) if "indexbytebody" in stack
               and "os.Stat" not in stack and "main.main" in stack)


@pytest.mark.full
@each_go
def test_a_go_function_is_not_taken_for_a_loop(runner, go):
    program = build_go(runner, go, "-ldflags=-linkmode=external", cgo=1)
    runner.run_until(lambda: runner.has_sampled(20), "--progress", "main.main", "---", program)
    assert not {"point-in-loop", "no-such-point"} & set(runner.notes())


@pytest.mark.full
@each_go
@pytest.mark.parametrize("flags", [[], ["-buildmode=pie"]], ids=["static", "pie"])
def test_go_without_libc_is_refused_or_left_alone(runner, go, flags):
    program = build_go(runner, go, *flags, cgo=0)
    assert "-ldflags=-linkmode=external" in runner.run("---", program, status=125)
    (runner.folder / "stop").touch()
    assert runner("run", "---", "sh", "-c", f"{program}; echo $?").stdout == "done\n0\n"
    warnings = " ".join(runner.json("report")["warnings"])
    assert "ran unprofiled" in warnings and ("CGO_ENABLED=1" in warnings) == bool(flags)


def test_another_interpreter_gets_a_warning_everywhere(runner):
    errors = runner.run_until(lambda: "no-script-lines" in runner.notes(), "---", "perl", "-e",
                              "until (-e 'stop') { $x++ for 1..99999 }")
    script = runner.folder / "script"
    script.write_text("#!/usr/bin/env perl\n")
    script.chmod(0o755)
    for text in errors, runner("report").stdout, runner("doctor", script, status=None).stdout:
        assert "runs Perl code" in " ".join(text.split()) and "Ready to profile" not in text
    assert not user_lines(runner)


@pytest.mark.parametrize("arguments, warning", [([], "Lua code"), (["jit"], "as a JIT does")])
def test_an_embedded_dispatch_loop_is_no_target(runner, arguments, warning):
    program = runner.compile(SOURCES / "machine.c")
    own = line("machine.c", "own")
    errors = runner.run_until(
        lambda: "no-script-lines" in runner.notes() and own in user_lines(runner),
        "---", program, *arguments)
    assert warning in errors
    assert not [row for row in user_lines(runner).values()
                if row["function"] == "luaV_execute" and row["line"]]
    assert arguments or warning in runner("doctor", program, status=None).stdout
