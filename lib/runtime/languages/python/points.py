"""Adds counting to a module, at the functions and lines that --progress names. points.c runs this
inside the profiled program, whose own modules could hide the standard ones: so it imports little.
"""
from __future__ import annotations

import _ast
import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

visit, begin_flow, end_flow, name_of, report = globals()["PROFILER"]
FUNCTIONS = _ast.FunctionDef, _ast.AsyncFunctionDef
LOOPS = _ast.For, _ast.AsyncFor, _ast.While
LIBRARY_FOLDERS = "/site-packages/", "/dist-packages/", "/lib/python3"
# Python 3.12 and later give these no frames.
COMPREHENSIONS = "<listcomp>", "<setcomp>", "<dictcomp>"
# By point and frame. In a variable of the timed function, one would show in its locals().
OPEN_FLOWS: dict[tuple[int, int], int] = {}


class Point:
    """FILE:LINE, FUNCTION or latency:FUNCTION, perhaps with limits."""

    def __init__(self, index: int, word: str) -> None:
        self.index = index
        self.is_latency = word.startswith("latency:")
        subject, *limits = word.removeprefix("latency:").split("@")
        self.name = dotted(subject)
        self.caller = "".join(dotted(limit.removeprefix("caller=")) for limit in limits
                              if limit.startswith("caller="))
        file, _, line = self.name.rpartition(":")
        self.file, self.line = (file.removeprefix("./"), int(line)) if line.isdecimal() else ("", 0)

    def may_be_in(self, code: CodeType) -> bool:
        path = code.co_filename
        if self.line:
            return path == self.file or path.endswith("/" + self.file)
        # Libraries are full of functions called `run`, so theirs need a class or a module.
        if "." not in self.name and any(folder in path for folder in LIBRARY_FOLDERS):
            return False
        return self.name.rpartition(".")[2] in names_in(code)

    def admits(self, frame: FrameType) -> bool:
        if not self.caller:
            return True
        caller = frame.f_back
        while caller and caller.f_code.co_name in COMPREHENSIONS:
            caller = caller.f_back
        if not caller or caller.f_code.co_name != self.caller.rpartition(".")[2]:
            return False
        qualified = getattr(caller.f_code, "co_qualname", None)  # since Python 3.11
        return not qualified or dotted(
            f"{module_at(caller.f_code.co_filename)}.{qualified}").endswith("." + self.caller)

    def call(self, hook: str, beside: Any) -> list[Any]:
        """The hook is missing as Python ends, and if the code is sent to an unprofiled process."""
        return parse(f"try: __causal_{hook}__({self.index})\nexcept NameError: pass", beside)

    def counting(self, beside: Any) -> list[Any]:
        return self.call("visit_if_admitted" if self.caller else "visit", beside)

    def add_to(self, tree: Any, path: str) -> bool:
        if self.line:
            return self.add_to_line(tree)
        found = [function for name, function in functions_in(tree, module_at(path))
                 if name.endswith("." + self.name)]
        for function in found:
            self.add_to_function(function)
        return bool(found)

    def add_to_function(self, function: Any) -> None:
        report(self.index, 0)
        start = is_text(function.body[0])
        if not self.is_latency:
            function.body[start:start] = self.counting(function)
            return
        timed, = parse("try: pass\nfinally: pass", function)
        timed.body += function.body[start:]
        timed.finalbody = self.call("end", function)
        function.body[start:] = *self.call("begin", function), timed

    def add_to_line(self, tree: Any) -> bool:
        places = [(block, statement) for block in blocks_in(tree) for statement in block
                  if runs(statement)]
        for block, statement in places:
            if statement.lineno <= self.line <= last_own_line(statement):
                report(self.index, 0)
                counting, = self.counting(statement)
                if isinstance(statement, LOOPS + FUNCTIONS):
                    statement.body.insert(is_text(statement.body[0]), counting)
                else:
                    block.insert(block.index(statement), counting)
                return True
        lines = [int(statement.lineno) for _, statement in places]
        lines.sort(key=lambda line: abs(line - self.line))
        report(self.index, lines[0] if lines else 1)
        return False


def visit_if_admitted(index: int) -> None:
    if index in POINTS and POINTS[index].admits(sys._getframe(1)):
        visit(index)


def begin(index: int) -> None:
    frame = sys._getframe(1)
    if index in POINTS and POINTS[index].admits(frame):
        OPEN_FLOWS[index, id(frame)] = begin_flow(index)


def end(index: int) -> None:
    if flow := OPEN_FLOWS.pop((index, id(sys._getframe(1))), 0):
        end_flow(flow)


def dotted(name: str) -> str:
    """Reports write outer.<locals>.inner(), and C++ programmers Class::method."""
    return name.removesuffix("()").replace("::", ".").replace(".<locals>", "")


def module_at(path: str) -> str:
    return "." + path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def names_in(code: CodeType) -> Iterator[str]:
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield constant.co_name
            yield from names_in(constant)


def own_blocks(node: Any) -> Iterator[list[Any]]:
    for field in "body", "orelse", "finalbody":
        yield getattr(node, field, [])
    for branch in getattr(node, "handlers", []) + getattr(node, "cases", []):
        yield branch.body


def blocks_in(node: Any) -> Iterator[list[Any]]:
    for block in own_blocks(node):
        yield block
        for statement in block:
            yield from blocks_in(statement)


def functions_in(node: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for block in own_blocks(node):
        for statement in block:
            named = isinstance(statement, (*FUNCTIONS, _ast.ClassDef))
            name = f"{prefix}.{statement.name}" if named else prefix
            if isinstance(statement, FUNCTIONS):
                yield name, statement
            yield from functions_in(statement, name)


def is_text(statement: Any) -> bool:
    return isinstance(statement, _ast.Expr) and isinstance(statement.value, _ast.Constant)


def runs(statement: Any) -> bool:
    """Nothing may come before a docstring or a future import."""
    return not is_text(statement) and getattr(statement, "module", None) != "__future__"


def last_own_line(statement: Any) -> int:
    inner = [block[0].lineno - 1 for block in own_blocks(statement) if block]
    return int(max(statement.lineno, min(inner, default=statement.end_lineno)))


def move_to(line: int, node: Any) -> None:
    if hasattr(node, "lineno"):
        node.lineno = node.end_lineno = line
        node.col_offset = node.end_col_offset = 0
    for child in node if isinstance(node, list) else getattr(node, "__dict__", {}).values():
        move_to(line, child)


def parse(text: str, beside: Any) -> list[Any]:
    """Statements that claim to be on the first line of `beside`."""
    module: Any = compile(text, "<causal>", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    move_to(beside.lineno, module)
    return list(module.body)


def rewrite(code: CodeType, points: list[Point]) -> CodeType | None:
    import warnings
    path = code.co_filename
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the program has had these once
        source = file.read()
        # An import hook may have changed it, or this may be only a piece that is run by `exec`.
        if compile(source, path, "exec", dont_inherit=True) != code:
            return None
        tree = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        if not sum(point.add_to(tree, path) for point in points):
            return None
        copy: CodeType = compile(tree, path, "exec", dont_inherit=True)
        return copy


def list_points() -> Iterator[Point]:
    index = 0
    while (word := name_of(index)) is not None:
        if word:
            yield Point(index, word.decode(sys.getfilesystemencoding(), "surrogateescape"))
        index += 1


POINTS = {point.index: point for point in list_points()}
# Even with no module to rewrite: a worker may be sent code that its parent rewrote, as by joblib.
if POINTS:
    vars(builtins).update({f"__causal_{hook.__name__}__": hook
                           for hook in (visit, visit_if_admitted, begin, end)})


def instrument(code: CodeType) -> CodeType | None:
    """A copy of a module's code that counts visits, or None if it has no point."""
    try:
        points = [point for point in POINTS.values() if point.may_be_in(code)]
        return rewrite(code, points) if points else None
    except Exception:  # such as a source that is gone: the point is then reported as not found
        return None
