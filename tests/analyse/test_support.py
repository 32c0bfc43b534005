"""The state of an op, and what a release gained and lost."""

import random

import polars as pl
import pytest

from opboard.analyse.backends.twins import failing_only_here
from opboard.analyse.timeline.support import moves, pair_histories, support
from opboard.render.site.site import load_site
from opboard.settings import Settings
from opboard.settings.schema import Expected
from support.nights import DTYPES, OPS, WRONG, case, store, write_report


def pairs_of(text):
    """Bars part the dtypes, and spaces their tests. A `_` is a run after a test's removal."""
    tests = [
        {"dtype_column": str(dtype), "letters": one.replace("_", "."), "removed": "_" in one}
        for dtype, histories in enumerate(text.split("|"))
        for one in histories.split()
    ]
    return pair_histories(pl.DataFrame(tests).with_columns(backend=pl.lit("b"), op=pl.lit("x")))


@pytest.mark.parametrize(
    ("histories", "state", "since"),
    [
        ("PPP PRU sss", "works", 0),
        ("FPP", "works", 1),
        ("FP.vP", "works", 1),
        ("PPP ..P", "works", 0),
        ("PPP P__", "works", 0),
        ("PPP ss.", "works", 0),
        ("PPP PFF", "partial", 1),
        ("PPP FF.", "partial", 0),
        ("P" * 12 + " F" + "s" * 11, "partial", 0),
        ("P" * 12 + " F" + "." * 11, "partial", 0),
        ("PPP xss", "partial", 0),
        ("PPP FsP", "works", 2),
        ("Fss", "skipped", 1),
        ("PPE sss", "fails", 2),
        (".xx", "xfail", 1),
        ("Pss", "skipped", 1),
        ("Pv.", "missing", 1),
        ("PPP PP.", "missing", 2),
        ("P v", "missing", 0),
        ("sss PPv", "missing", 2),
        ("xxx PP.", "missing", 2),
        # An op in several dtypes
        ("PPP|PPP sss", "works", 0),
        ("PPP|..P", "works", 0),
        ("PPP|PP.", "missing", 2),
        ("PPP|PP_", "missing", 2),
        ("P" * 12 + "|P" + "." * 11, "missing", 1),
        ("P" * 12 + "|P" + "_" * 11, "works", 0),
        ("PPP|sss|sss|sss", "partial", 0),
        ("PPP|FF.", "partial", 0),
        ("sss|sss", "skipped", 0),
    ],
)
def test_the_state_of_an_op(histories, state, since):
    assert support(pairs_of(histories), ["op"]).select("state", "since").row(0) == (state, since)


@pytest.mark.parametrize(
    ("histories", "move"),
    [
        ("FsP", "gained"),
        ("..P", "gained"),
        ("FFP FFF", "gained"),
        ("PPs", "lost"),
        ("PPF", "lost"),
        ("PPF FFF", "lost"),
        ("P.F", "lost"),
        ("PPF PP.", "lost"),
        ("PP.", "unknown"),
        ("PP_", "unknown"),
        ("PPv sss", "unknown"),
        ("PP. FFF", "unknown"),
        ("P.P", None),
        ("P__", None),
        ("FF.", None),
        ("PPP FF.", None),
    ],
)
def test_what_moved_in_the_last_run(histories, move):
    assert moves(pairs_of(histories), 1, 0)["move"].to_list() == [move] * bool(move)


@pytest.mark.parametrize(
    ("own", "others", "is_alone"),
    [
        ("PPF", "PPP", True),
        ("PPF", "PPP sss", True),
        ("FFF", "PPP PP.", True),
        ("FFF", "PPP FF.", False),
        ("FFF", "PPP FFv", False),
        ("FFF", "PPP Fss", False),
        ("FFF", "PPP xxx", False),
        ("PPF", "PPP PP.", False),
        ("FFF", "PP.", False),
        ("FFF", "sss", False),
        ("PPv", "PPP", False),
    ],
)
def test_a_failure_is_one_backends_only_on_evidence(own, others, is_alone):
    tests = pl.DataFrame({"letters": [own, *others.split()]}).with_row_index("key")
    tests = tests.with_columns(backend="key", twin=0, removed=False)
    assert (0 in failing_only_here(tests, tests["twin"], tests["removed"])) == is_alone


@pytest.mark.parametrize(
    ("later", "retired", "state"),
    [
        ({}, (), "partial"),
        ({"test_out_abs_cpu_bool": "skip"}, (), "partial"),
        ({"test_neg_view_abs_cpu_bool": "pass"}, (), "works"),
        ({}, ("test_out_abs_cpu_bool",), "works"),
    ],
)
def test_time_alone_does_not_clear_a_failure(tmp_path, later, retired, state):
    for number, results in enumerate([{"test_out_abs_cpu_bool": WRONG}, *[later] * 9], 1):
        cases = [case("test_dtypes_abs_cpu_bool", "pass"), *(case(*r) for r in results.items())]
        store(tmp_path / "history", write_report(tmp_path / f"{number}/r.xml", cases), number)
    site = load_site(str(tmp_path / "history"), Settings(expected=Expected(retired=retired)))
    assert site.pairs["state"].to_list() == [state]
    assert site.board.runs[-1].supported == {"cpu": int(state == "works")}


def test_the_trend_counts_the_pairs_that_the_matrix_shows(tmp_path):
    choose = random.Random(1).choice
    results = ("pass", "pass", "pass", "flaky", "skip", "xfail", WRONG, None)
    for number in range(1, 5):
        for backend in ("eager", "inductor"):
            names = (
                f"test_{c}_{op}_cpu_{d}" for c in ("out", "dtypes") for op in OPS for d in DTYPES
            )
            cases = [case(name, result) for name in names if (result := choose(results))]
            write_report(tmp_path / str(number) / backend / "report.xml", cases)
        store(tmp_path / "history", tmp_path / str(number), number)
    site = load_site(str(tmp_path / "history"), Settings())
    working = site.pairs.filter(state="works").group_by("backend").len()
    assert site.board.runs[-1].supported == dict(working.iter_rows())
