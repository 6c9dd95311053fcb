"""One thread: its own loop, the standard library, and a C library."""
import copy
import os
import zlib

from truth import run, sized

DATA = os.urandom(25000)
RECORD = {"id": 1, "tags": ["a", "b"], "size": [1.5, 2.5]}


def item() -> None:
    sum(number * number for number in range(sized("own", 40000)))
    [copy.deepcopy(RECORD) for _ in range(sized("library", 400))]
    [zlib.compress(DATA) for _ in range(sized("native", 4))]


run(item)
