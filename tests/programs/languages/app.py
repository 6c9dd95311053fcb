"""Spends time in its own code, in libraries and in callbacks, until a file called stop appears, or
for the rounds that it is told."""
import asyncio  # noqa: F401 (slow enough that samples are sure to fall in an import)
import copy
import itertools
import os
import sys
import threading
import zlib

DATA = os.urandom(30000)
NESTED = []
for _ in range(300):
    NESTED = [NESTED, 0]


class Größe:
    def __init__(self):
        self.total = sum(range(40000))  # line: method


def own():
    """Has a docstring."""
    total = 0
    for number in range(20000): total += number  # line: own  # noqa: E701
    return total


def key(item):
    return sum(range(item))  # line: callback


def pack():
    zlib.compress(DATA)  # line: released


def one_round():
    own()  # line: calls_own
    Größe()
    sorted([10000] * 4, key=key)  # line: sorts
    copy.deepcopy(NESTED)  # line: deep
    helpers = [threading.Thread(target=lambda: [pack() for _ in range(3)])]
    for helper in helpers:
        helper.start()
        helper.join()


# line: blank
for done in itertools.count(1):  # line: loop
    one_round()  # line: round
    if os.path.exists("stop") or [str(done)] == sys.argv[1:]:
        break
print(own.__doc__, __name__)
