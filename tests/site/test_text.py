"""Users' text stays text, and any name has an address of its own."""

import html
import re
from xml.sax.saxutils import escape, quoteattr

import markdown
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.render.site import urls
from opboard.render.site.build.escape import prose
from opboard.render.site.views.listing import fair_share
from support.nights import store, write_report
from support.pages import Html, broken_links, build

NASTY = (
    "__radd__ *x* [a](b) `c`",
    "</script><marquee>&amp;",
    "{{ 7*7 }} {% raw %} | \"q\" 'q'",
    '--8<-- "mkdocs.yml"',
    "# 1. \\ {: #id } </div><!-- block -->",
)
TRACE = '```\n\n    indented\n\ttab\n```\n--8<-- "mkdocs.yml"\n[ref]: x\n</div><!-- block -->'


@pytest.fixture
def history(tmp_path):
    cases = [
        f'<testcase classname="m.C" name={quoteattr(f"test_{text}")}><properties>'
        + "".join(f'<property name="{key}" value={quoteattr(text)}/>' for key in ("op", "backend"))
        + f"</properties><failure message={quoteattr(f'Error: {text}')}>{escape(TRACE)}</failure>"
        "</testcase>"
        for text in NASTY
    ]
    for number in (1, 2):
        store(tmp_path / "history", write_report(tmp_path / "report.xml", cases), number)


def assert_as_typed(site):
    for text in NASTY:
        page = Html(site / urls.op(text))
        assert page.title == text
        assert f"UTC {text} " in page.text  # the heading, after the run's time
        assert f"Error: {text}" in page.text
        assert TRACE in page.raw_text
        assert Html(site / urls.backend(text)).title == text
    assert set(Html(site / urls.OPS).rows("Op by backend")) == set(NASTY)
    pages = [Html(path) for path in site.rglob("*.html")]
    assert not any(page.tags & {"marquee", "em"} for page in pages)
    assert broken_links(site) == []


@pytest.mark.usefixtures("history")
def test_text_is_as_typed_through_the_plugin(tmp_path):
    assert_as_typed(build(tmp_path))


@pytest.mark.usefixtures("history")
@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
def test_text_is_as_typed_through_a_plain_builder(tmp_path, opboard, run_builder, builder):
    opboard("render")
    assert_as_typed(run_builder(builder, tmp_path / "site-src"))


@given(st.text("ab1_*`[]()<>&#!|{}\\~-+.: \"'", min_size=1).map(str.strip).filter(bool))
def test_prose_survives_markdown(text):
    converted = markdown.markdown(prose(text), extensions=["extra"])
    assert re.fullmatch("<p>[^<>]*</p>", converted)
    assert html.unescape(converted[3:-4]) == text


@given(st.sets(st.text("Tt_-./ é", max_size=4) | st.sampled_from(["index", "README", "nul"])))
def test_addresses_differ_even_where_case_is_ignored(names):
    slugs = {urls.slug(name).casefold() for name in names}
    assert len(slugs) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", slug) for slug in slugs)
    assert not slugs & {"index", "readme", "nul"}


@pytest.mark.parametrize(
    ("op", "url"),
    [
        ("t", "ops/t.html"),
        ("T", "ops/t--e632b7095b.html"),
        ("nn_functional_conv2d", "ops/nn_functional_conv2d.html"),
    ],
)
def test_an_address_never_changes(op, url):
    assert urls.op(op) == url


@given(st.lists(st.integers(1, 50), min_size=1, max_size=8), st.integers(8, 200))
def test_a_fair_share_is_the_largest_that_fits(sizes, budget):
    share = fair_share(sizes, budget)
    assert sum(min(size, share) for size in sizes) <= budget
    assert share == max(sizes) or sum(min(size, share + 1) for size in sizes) > budget
