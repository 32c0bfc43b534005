"""A test of two dtypes counts for both."""

import csv
import json

import pytest

from support.commands import command
from support.reports import suite, write

CASES = {
    "testOp0_fmax_complex128_bfloat16": '<failure message="off"/>',
    "testOp1_fmax_int8_bfloat16": "",
    "testOp2_fmax_int8_int8": "",
}


@pytest.fixture
def report(tmp_path):
    cases = (f'<testcase classname="t.OpTests" name="{n}">{c}</testcase>' for n, c in CASES.items())
    return write(tmp_path, {"r.xml": suite("".join(cases))}) / "r.xml"


@pytest.mark.parametrize(("dtype", "tests"), [("complex128", 1), ("bf16", 2), ("int8", 2)])
def test_in_the_filter(report, dtype, tests):
    shown = json.loads(command("show", report, "--dtype", dtype, "--format", "json").stdout)
    assert shown["counts"]["tests"] == tests


def test_on_the_site(report, tmp_path):
    history, out = tmp_path / "history", tmp_path / "out"
    command("ingest", report, "--history", history)
    command("render", "--history", history, "--out", out)
    with next(out.rglob("support.csv")).open(encoding="utf-8-sig") as file:
        states = {row["dtype"]: row["state"] for row in csv.DictReader(file)}
    assert states == {"complex128": "fails", "bfloat16": "partial", "int8": "works"}
    pages = {page.stem: page.read_text() for page in out.rglob("dtypes/*.md")}
    assert {name for name in states if "testOp0_fmax" in pages[name]} == {"complex128", "bfloat16"}
