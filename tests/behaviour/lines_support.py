"""Builds the programs in tests/programs/lines, and asks our reader and addr2line about them."""
import os
import re
import shutil
import subprocess
from collections import namedtuple

import pytest
from conftest import BUILD, ROOT

SOURCES = ROOT / "tests" / "programs" / "lines"
Frame = namedtuple("Frame", "function file line")


def tool(*words, **options):
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    return subprocess.run(list(map(str, words)), check=True, text=True, stdout=subprocess.PIPE,
                          **options).stdout


def build(folder, command, sources=("main.c", "other.c"), name="app"):
    tool(*command.split(), *(SOURCES / source for source in sources), "-o", name, cwd=folder)
    return folder / name


def marked(source, mark):
    """The number of the line that holds the comment `mark`."""
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {mark} */" in line)


def ask(binary, questions, *words, env=None):
    output = tool(BUILD / "tests" / "debuginfo_probe", binary, *words, timeout=60,
                  input="".join(question + "\n" for question in questions),
                  env={**os.environ, **(env or {})})
    return [line.split("\t")[:-1] for line in output.splitlines()]


def has_lines(binary, *words, **options):
    return ask(binary, ["about"], *words, **options)[0][0] == "lines"


def frames(binary, addresses, *words, **options):
    answers = ask(binary, [f"at {address:x}" for address in addresses], *words, **options)
    return [[Frame(*fields[i:i + 2], int(fields[i + 2])) for i in range(0, len(fields), 3)]
            for fields in answers]


def entries(binary, function):
    return [int(address, 16) for address in ask(binary, [f"function {function}"])[0]]


def instructions(binary):
    """The address of each instruction that lies within a function's symbol."""
    functions = re.findall(r"^(\w+) (\w+) [tTW] ", tool("nm", "-S", binary), re.MULTILINE)
    covered = {address for start, size in functions
               for address in range(int(start, 16), int(start, 16) + int(size, 16))}
    listing = tool("objdump", "-d", "--no-show-raw-insn", binary)
    return [address for text in re.findall(r"^ +(\w+):\t", listing, re.MULTILINE)
            if (address := int(text, 16)) in covered]


def places(chains):
    """Only files and lines. Where there is no line, tools differ over the file."""
    return [[(frame.file, frame.line) if frame.line else None for frame in chain]
            for chain in chains]


def reference(command, binary, addresses):
    output = tool(command, "-a", "-i", "-f", "-e", binary,
                  input="".join(f"{address:#x}\n" for address in addresses))
    return [[Frame(function, os.path.normpath(file), int(line.replace("?", "0")))
             for function, file, line in re.findall(r"^(.*)\n(.*):(\d+|\?)", block, re.MULTILINE)]
            for block in re.split(r"^0x\w+\n", output, flags=re.MULTILINE)[1:]]
