"""How often the gate misses a break or alarms on a flake: `python benchmarks/flakes.py [SEED]`.

Tests fail by chance at known rates for 46 nights, with and without retries. From night 30 some of
them break for good, with their usual error or a new one. Each night is judged as by
`opboard gate NIGHT --base NIGHT_BEFORE`.
"""

import random
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

from opboard.history.ingest import ingest
from opboard.load.gate import load_decision
from opboard.load.runs import find_runs
from opboard.records import RunInfo
from opboard.settings import Settings

RATES, NIGHTS, FIRST_BREAK = (0.02, 0.1, 0.4), 46, 30
OLD, NEW = "AssertionError: the result has the wrong shape", "RuntimeError: no lowering"

# By name: the rate, and the error and night of the break.
TESTS = {f"test_flaky_{rate}_{n}": (rate, None, NIGHTS) for rate, n in product(RATES, range(20))}
TESTS |= {
    f"test_breaks_{rate}_{error == NEW}_{n}": (rate, error, FIRST_BREAK + n % 10)
    for rate, error, n in product((0, *RATES), (OLD, NEW), range(20))
}


def case(name, failed_tries, error=None):
    """A test as pytest-rerunfailures writes it: a failed try that is retried looks like a pass."""
    start = f'<testcase classname="test_ops.TestCommon" name="{name}"'
    last = f'{start}><failure message="{error}"/></testcase>' if error else f"{start}/>"
    return f"{start}/>" * failed_tries + last


def report(night, retries, rng):
    cases = []
    for name, (rate, error, breaks) in TESTS.items():
        tries = [rng.random() < rate for _ in range(retries + 1)]
        if night >= breaks or all(tries):
            cases.append(case(name, retries, error if night >= breaks else OLD))
        else:
            cases.append(case(name, tries.index(False)))
    return f'<testsuite name="pytest">{"".join(cases)}{case("test_last", 0)}</testsuite>'


def failures(folder, retries, rng):
    """The night, name and account of each failure, from the first break on."""
    history, file, settings = str(folder / "history"), folder / "junit.xml", Settings()
    for night in range(NIGHTS):
        file.write_text(report(night, retries, rng))
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(night)
        ingest([str(file)], history, settings, run=RunInfo(id=f"n{night}", time=time))
        if night >= FIRST_BREAK:
            head, base = find_runs([f"n{night}", f"n{night - 1}"], history, settings)
            decision = load_decision(head, base, history, settings)
            yield from ((night, *row) for row in decision.failures["name", "account"].rows())


def simulate(retries, rng, outcomes):
    caught = {}
    with tempfile.TemporaryDirectory() as folder:
        for night, name, account in failures(Path(folder), retries, rng):
            _, error, breaks = TESTS[name]
            if not error:
                outcomes["false alarms"].append(account == "new")
            elif account == "new" and night >= breaks:
                caught.setdefault(name, night - breaks + 1)
    for name, (rate, error, _) in TESTS.items():
        nights = caught.get(name, NIGHTS)
        if error == NEW or not rate:
            outcomes["new error or steady test, caught on night 1"].append(nights == 1)
        elif error and rate <= 0.1:
            outcomes["usual error, rate up to 10%, caught within 3 nights"].append(nights <= 3)
        elif error:
            outcomes["usual error, rate 40%, caught within 7 nights"].append(nights <= 7)


if __name__ == "__main__":
    seed, outcomes = int(sys.argv[1]) if sys.argv[1:] else 1, defaultdict(list)
    for retries in (0, 2):
        simulate(retries, random.Random(seed + retries), outcomes)
    for name, hits in outcomes.items():
        print(f"{sum(hits) / len(hits):6.1%}  {name}")
