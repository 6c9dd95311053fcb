"""Marks for causal, the causal profiler. Without the profiler they do nothing.

    causal.progress()                  # a unit of work is done
    with causal.latency("query"): ...  # a request begins and ends
    with causal.Flow("order") as flow:
        flow.step("pay")
"""
from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from causal._hooks import Hooks

__all__ = ["Flow", "begin", "end", "is_profiling", "latency", "progress"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _connect() -> Hooks | None:
    if not os.environ.get("CAUSAL_STAGE"):
        return None
    from causal._hooks import find_hooks
    return find_hooks()


_profiler = _connect()


def is_profiling() -> bool:
    """Whether the marks reach a profiler."""
    return _profiler is not None


def progress(name: str | None = None) -> None:
    """A unit of work is done. With no name, the point is called after the calling line."""
    if _profiler is not None:
        if name is None:
            caller = sys._getframe(1)
            name = f"{caller.f_code.co_filename}:{caller.f_lineno}"
        _profiler.visit(*_profiler.throughput_sites[name])


def begin(name: str) -> None:
    """A request begins. It may end in another task, thread or process."""
    if _profiler is not None:
        _profiler.begin(*_profiler.latency_sites[name])


def end(name: str) -> None:
    """A request ends."""
    if _profiler is not None:
        _profiler.end(*_profiler.latency_sites[name])


class latency:
    """A request lasts for a `with` block, or each call of a function that it decorates. The call of
    an `async def` lasts until its result is there."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        begin(self._name)

    def __exit__(self, *exception: object) -> None:
        end(self._name)

    def __call__(self, function: _Function) -> _Function:
        if _profiler is None:
            return function
        from inspect import iscoroutinefunction

        def timed(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        async def timed_async(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        wrapper = timed_async if iscoroutinefunction(function) else timed
        return cast(_Function, wraps(function)(wrapper))


class Flow:
    """Follows one request through queues, tasks, threads and processes. It begins when it is made,
    running in that thread, and may be pickled. A `with` block ends it."""

    __slots__ = ("_token",)

    def __init__(self, name: str) -> None:
        self._token: int = _profiler.flow_begin(name.encode()) if _profiler is not None else 0

    def step(self, name: str) -> None:
        """The flow goes on here, as after an `await`. Any step that this thread ran stops."""
        if _profiler is not None:
            _profiler.flow_step(self._token, name.encode())

    def suspend(self) -> None:
        """The flow is queued, or waits. To fan out, say so once before queueing each branch."""
        if _profiler is not None:
            _profiler.flow_suspend(self._token)

    def end(self) -> None:
        """The request is done. After a fan-out, only the last branch says so."""
        if _profiler is not None and self._token:
            _profiler.flow_end(self._token)
            self._token = 0

    def __enter__(self) -> Flow:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()
