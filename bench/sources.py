"""Builds Debian's source packages in a cache, leaving the machine's apt set-up alone."""
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness import BENCH, ROOT

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "causal-bench"


def source_entries() -> str:
    """A deb-src line for each archive of the distribution that the machine takes packages from."""
    listing = subprocess.run(
        ["apt-get", "indextargets", "--format", "$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)",
         "Created-By: Packages"], check=True, text=True, capture_output=True).stdout
    rows = [text.partition(" ") for text in listing.splitlines()]
    keyrings = ",".join(map(str, Path("/usr/share/keyrings").glob("*-archive-keyring.gpg")))
    entries = {f"deb-src [signed-by={keyrings}] {archive}\n"
               for origin, _, archive in rows if origin in ("Debian", "Ubuntu")}
    if not entries:
        sys.exit("apt knows no Debian or Ubuntu archive. Run `apt-get update` first.")
    return "".join(sorted(entries))


def private_apt() -> list[str]:
    """An apt-get command with source lists of its own, freshly updated."""
    state = CACHE / "apt"
    for folder in ("lists/partial", "cache", "none"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(source_entries())
    settings = {"Dir::Etc::SourceList": "sources.list", "Dir::Etc::SourceParts": "none",
                "Dir::State::Lists": "lists", "Dir::Cache": "cache"}
    command = ["apt-get", "-qq", *(f"-o{key}={state / name}" for key, name in settings.items())]
    subprocess.run([*command, "update"], check=True, stdout=sys.stderr)
    return command


def fetch(package: str) -> Path:
    """The unpacked source, with Debian's patches applied."""
    tree = CACHE / package
    if not tree.exists():
        apt = private_apt()
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            subprocess.run([*apt, "source", package], check=True, cwd=folder, stdout=sys.stderr)
            shutil.move(next(Path(folder).glob("*/debian")).parent, tree)
    return tree


class Insertion(NamedTuple):
    """A new line, put after the line on which `anchor` ends."""
    file: str
    anchor: str
    text: str

    def apply(self, tree: Path) -> None:
        old = (tree / self.file).read_text()
        if self.anchor not in old:
            sys.exit(f"{self.file} no longer holds {self.anchor!r}. Choose another anchor.")
        cut = old.index("\n", old.index(self.anchor) + len(self.anchor)) + 1
        (tree / self.file).write_text(f"{old[:cut]}{self.text}\n{old[cut:]}")


class Recipe(NamedTuple):
    package: str
    needs: str  # Debian packages
    steps: tuple[str, ...]  # shell commands
    insertions: tuple[Insertion, ...] = ()


def unpack(recipe: Recipe, tree: Path) -> None:
    draft = tree.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(fetch(recipe.package), draft, symlinks=True)
    for header in (ROOT / "include/causal.h", BENCH / "programs/added_cost.h"):
        shutil.copy(header, draft)
    for insertion in recipe.insertions:
        insertion.apply(draft)
    draft.rename(tree)


def built(recipe: Recipe) -> Path:
    """The tree in which the recipe was built. An interrupted build goes on where it stopped."""
    digest = hashlib.sha256(repr((recipe.steps, recipe.insertions)).encode()).hexdigest()
    tree = CACHE / f"{recipe.package}-{digest[:8]}"
    if not tree.exists():
        unpack(recipe, tree)
    for index, step in enumerate(recipe.steps):
        stamp, log = tree / f"step-{index}.done", tree / f"step-{index}.log"
        if stamp.exists():
            continue
        print(f"building {recipe.package}: {step}", file=sys.stderr)
        with log.open("w") as output:
            if subprocess.run(["sh", "-c", step], cwd=tree, stdout=output,
                              stderr=output).returncode:
                sys.exit(f"That failed; see {log}. The build needs: {recipe.needs}")
        stamp.touch()
    return tree
