"""Histories in which each test follows a script, with a letter for each night."""

import random

from support.nights import NEAR, STICKY, WRONG, case, store, write_report

FAR = NEAR.replace("2e-05", "3.0").replace("3e-06", "2.0")
NAN = NEAR.replace("2e-05", "nan").replace("3e-06", "nan")
OTHER = "KeyError: 'shape'"
_RESULTS = {"P": "pass", "R": "flaky", "s": "skip", "x": "xfail", "G": OTHER}
_RESULTS |= {"N": NEAR, "W": FAR, "X": NAN}


def scripted_case(name, letter, error=WRONG):
    """`F` fails with `error`, `T` does so three times, and `r` once before it passes.

    `G` fails otherwise, `N`, `W` and `X` miss by little, by much and by NaN, and `.` is absent.
    """
    if letter == "T":
        return case(name, "pass") * 2 + case(name, error)
    if letter == "r":
        return case(name, error).replace("<failure", "<flakyFailure")
    return "" if letter == "." else case(name, _RESULTS.get(letter, error))


def store_random_history(folder, seed, nights):
    """Store `night-0` and so on, with fallout on some, and return their reports."""
    rng = random.Random(seed)
    alphabets = ["PPPPF", "PPRrFT", "PFGsx.", "PPRNW", "PFFs.", "PPPrFs."] * 25
    reports = [folder / f"files-{night}" for night in range(nights)]
    for night, report in enumerate(reports):
        cases = [scripted_case(f"test_{n}", rng.choice(of)) for n, of in enumerate(alphabets)]
        write_report(report / "a.xml", [*cases, case("test_last", "pass")])
        poisoned_from = rng.choice([1, 3, 8])
        results = [rng.choice(["pass", WRONG]) if n < poisoned_from else STICKY for n in range(8)]
        write_report(report / "b.xml", [case(f"test_b{n}", r) for n, r in enumerate(results)])
        store(folder / "history", report, night)
    return reports
