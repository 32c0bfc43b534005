"""The Numerics page, and errors on the other pages."""

import re
from math import nan

import polars as pl
import pytest

from opboard.analyse.numerics.mismatches import find_mismatches
from opboard.analyse.numerics.sizes import worst_first
from opboard.render.site.views import error_plots
from opboard.render.text import mismatches
from support.commands import command
from support.mismatches import history_of, not_close


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("numerics")
    history = history_of(
        folder,
        {"add": "pass", "cos": 4e-5, "mul": 7.0},
        {"add": 2e-5, "cos": 4e-5, "mul": 7.0},
        {"add": 4e-5, "cos": nan, "mul": 7.0, "sin": "RuntimeError: no"},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        command("render", "--history", history, "--out", folder / "out")
    return lambda path: next((folder / "out").rglob(path)).read_text("utf-8")


def test_each_mark_links_to_its_failure(page):
    links = re.findall(r'<a href="([^"#]+)\.html#([^"]+)" tabindex="-1">', page("numerics.md"))
    assert {path for path, _ in links} == {"ops/add", "ops/cos", "ops/mul"}
    assert all(f'id="{anchor}"' in page(f"{path}.md") for path, anchor in links)


def test_ops_are_ranked_by_their_worst_error(page):
    ranked = re.findall(r'<tr class="worst">.*?>(\w+)</a>', page("numerics.md"))
    assert ranked == ["cos", "mul", "add"]


def test_a_failure_has_its_error_in_words_and_over_the_runs(page):
    assert "3 of 50 elements, 4 times the tolerance" in page("ops/add.md")
    points = re.findall(
        r'cy="([\d.]+)%"[^>]*><title>night-\d, \d Jan 2026: ([^<]+)', page("ops/add.md")
    )
    assert points == [("100.0", "passes"), ("50.0", "2×"), ("0.0", "4×")]


@pytest.mark.parametrize(
    ("op", "cell"), [("add", "✕ ≈"), ("mul", "✕ ≠"), ("cos", "✕ ∞"), ("sin", "✕")]
)
def test_a_matrix_tells_sizes_apart_without_colour(page, op, cell):
    assert f">{cell} 0/1" in page(f"ops/{op}.md")


def test_the_changes_page_lists_what_got_worse(page):
    assert "test_out_cos_cuda_float32" in page("changes.md").split("## Worse")[1].split("## ")[0]


def test_a_crowd_is_thinned_without_hiding_a_size():
    errors = [1.01e-5 * 1.002**step for step in range(20_000)] + [nan]
    messages = pl.DataFrame({"message": map(not_close, errors)})
    failures = pl.select(
        find_mismatches(messages.with_columns(trace=pl.lit(None, pl.String))),
        dtype_column=pl.format("float{}", pl.int_range(len(errors)) % 5),
    ).with_columns(pl.col("mismatch").struct.field("size"))
    strips = error_plots.strips(worst_first(failures))
    marks = [mark for panel in strips.panels for mark in panel.marks]
    assert len(marks) <= 1_200
    assert len(marks) + strips.merged == sum(panel.failures for panel in strips.panels) == 20_001
    assert {mark.test["size"] for mark in marks} == set(mismatches.SIZE_WORDS)
    assert all((mark.x < strips.near_until) == (mark.test["size"] == "near") for mark in marks)


@pytest.mark.parametrize(
    ("times", "text"), [(1.001, "1.1"), (4.0, "4"), (6_649, "6,600"), (999_999, "10⁶")]
)
def test_a_factor_in_words(times, text):
    assert mismatches.factor(times) == text


def test_a_page_of_failures_that_have_no_tolerance(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exact = "Scalars are not equal!\n\nAbsolute difference: 3\nRelative difference: 1.0"
    history_of(tmp_path, *[{"add": nan, "mul": exact}] * 2)
    command("render")
    text = next(tmp_path.rglob("numerics.md")).read_text("utf-8")
    assert "off by 3" in text
    assert "Error against tolerance" not in text
