"""Prints one count of the tests in the JUnit files named. Fails unless all of them passed."""
import re
import sys
from collections import Counter
from xml.etree import ElementTree


def count(case: ElementTree.Element) -> Counter[str]:
    if case.find("skipped") is not None:
        return Counter(skipped=1)
    failed = int(case.find("failure") is not None or case.find("error") is not None)
    # To Meson, a whole Check program is one test.
    checks = re.search(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", "".join(case.itertext()))
    total, failures, errors = map(int, checks.groups()) if checks else (1, 0, 0)
    failed = max(failed, failures + errors)
    return Counter(passed=total - failed, failed=failed)


def main() -> int:
    totals: Counter[str] = Counter()
    for path in sys.argv[1:]:
        for case in ElementTree.parse(path).iter("testcase"):
            totals += count(case)
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
    return int(totals["failed"] > 0 or not totals["passed"])


if __name__ == "__main__":
    sys.exit(main())
