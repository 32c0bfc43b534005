"""An entry with one dtype covers a test of two."""

from itertools import product

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.known import Entry, match
from opboard.analyse.known.describing import entries_for
from support.nights import WRONG, case, run_of, write_report

OPS = ("cumsum", "hypot", "matmul")
DTYPES = ("float16", "int8", "bool", "float16-int8", "int8-bool")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    names = [f"test_{op}[{dtype}-{n}]" for op, dtype, n in product(OPS, DTYPES, range(2))]
    cases = [case(name, WRONG, "tests.test_ops") for name in names]
    return run_of(write_report(tmp_path_factory.mktemp("night") / "r.xml", cases))


@pytest.mark.parametrize(
    ("fields", "dtypes"),
    [
        ({"dtype": ("half",)}, {"float16", "float16,int8"}),
        ({"dtype": ("b*",)}, {"bool", "int8,bool"}),
        ({"dtype": ("float16,int8",)}, {"float16,int8"}),
        ({"dtype": ("int8",), "exceptions": ("half",)}, {"int8", "int8,bool"}),
        ({"op": ("hypot",), "exceptions": ("int8",)}, {"float16", "bool"}),
    ],
)
def test_matching(run, fields, dtypes):
    rows = match([Entry(**fields, reason="later")], run.tests)["row"]
    assert rows.is_unique().all()
    assert set(run.tests["dtype"][rows]) == dtypes


@given(st.sets(st.sampled_from(OPS)), st.sets(st.sampled_from(DTYPES)))
def test_added_entries_cover_no_other_pair(run, ops, dtypes):
    is_dtype = pl.col("dtype").str.replace(",", "-").is_in(list(dtypes))
    wanted = run.tests.select(pl.col("op").is_in(list(ops)) & is_dtype).to_series()
    assert set(match(entries_for(run, wanted), run.tests)["row"]) == set(wanted.arg_true())
