"""Runs a program's items for TRUTH_SECONDS. If TRUTH_SHRINK lists lines, it halves each in turn for
a slice of time, and prints for each slice the line, or "-" for none, and its seconds per item."""
import itertools
import os
import time
from collections.abc import Callable

# Short, so that the machine's speed is the same in neighbouring slices.
SLICE_SECONDS = 0.02
halved = "-"


def sized(line: str, amount: int) -> int:
    return amount // 2 if line == halved else amount


def run(item: Callable[[], object]) -> None:
    global halved
    lines = os.environ.get("TRUTH_SHRINK", "").split()
    deadline = time.monotonic() + float(os.environ.get("TRUTH_SECONDS", 10))
    for halved in itertools.cycle(["-", *lines]):
        start = now = time.monotonic()
        items = 0
        while now < start + SLICE_SECONDS:
            item()
            items, now = items + 1, time.monotonic()
        print(halved, (now - start) / items)
        if now > deadline:
            return


# It holds the GIL, but lets it be asked for. With no file it is a library's, so its time is that of
# the line that calls it.
count: Callable[[int], object] = eval("lambda steps: [0 for step in range(steps) if step < 0]")
