"""The overview, the backends' pages and the matrices: what leads, and whether it is true."""

import re

import pytest

from opboard.history import History
from opboard.render.site import urls
from opboard.render.site.views import grids
from opboard.settings import Settings
from opboard.settings.schema import Links
from support.nights import OPS, STICKY, WRONG, case, name_of, store, write_night, write_report
from support.pages import Html, broken_links, build

CRASH = "KeyError: 'lowering'"


def rule_of(night):
    """On night 3, eager is poisoned from `log` on, and nvfuser loses its second shard."""
    always = {
        ("inductor", "sum", "bool"): CRASH,
        ("nvfuser", "sum", "bool"): CRASH,
        ("inductor", "abs", "bool"): CRASH,
        ("inductor", "add", "bool"): "OSError: disk",
    }

    def rule(backend, op, dtype):
        test = backend, op, dtype
        if (backend, op) == ("inductor", "tanh") or (night, backend, op in OPS[6:]) == (
            3,
            "nvfuser",
            True,
        ):
            return None
        if (backend, op) == ("inductor", "cos"):
            return "pass" if dtype == "float32" else "skip"
        if test == ("inductor", "abs", "int32"):
            return "flaky" if night < 3 else "pass"
        if test == ("inductor", "exp", "float16"):
            return ("pass", WRONG, WRONG)[night - 1]
        if (night, backend) == (3, "eager") and op in {"log", "matmul"}:
            return STICKY
        return always.get(test, "pass")

    return rule


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summaries")
    for night in (1, 2, 3):
        reports = write_night(folder / str(night), rule_of(night))
        (reports / "environment.txt").write_text(f"driver={550 + night // 2}\n")
        store(folder / "history", reports, night, commit=f"c{night}", branch="main")
    History(str(folder / "history")).label("night-1", "v1")
    (folder / "known.yml").write_text("- {op: add, backend: inductor, reason: a full disk}\n")
    settings = Settings(
        known_failures=str(folder / "known.yml"),
        links=Links(compare="https://example.org/{base}...{head}"),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return build(folder, settings)


def small_site(folder, *nights, labels=()):
    """Each night is its cases by backend, and each label a run's number, name and branch."""
    branches = {number: branch for number, _, branch in labels}
    for number, backends in enumerate(nights, 1):
        for backend, cases in backends.items():
            write_report(folder / str(number) / backend / "report.xml", cases)
        store(folder / "history", folder / str(number), number, branch=branches.get(number, "main"))
    for number, label, _ in labels:
        History(str(folder / "history")).label(f"night-{number}", label)
    return build(folder)


def test_the_overview_counts_failures_as_the_gate_does(site):
    page = Html(site / urls.HOME)
    assert "16 new failures of which 15 only as fallout 3 old" in page.text
    assert "0 flaky come and go 1 known" in page.text
    assert {urls.explorer(account=account) for account in ("new", "base", "known")} <= {*page.links}
    assert list(page.rows("Broke")) == [name_of("log", "bool")]
    assert broken_links(site) == []


def test_known_and_flaky_tests_are_marked(site):
    assert name_of("add", "bool") + " known" in Html(site / urls.backend("inductor")).rows(
        "Failures"
    )
    assert name_of("add", "bool") + " known" in Html(site / urls.op("add")).text
    assert list(Html(site / urls.FLAKY).rows("Flaky tests")) == [name_of("abs", "int32")]


def test_a_known_entry_shows_its_cause_and_opens_its_tests(site):
    page = Html(site / urls.KNOWN)
    (entry,) = page.rows("Entries that still hold").values()
    assert entry["Cause"] == "OSError: disk"
    assert urls.explorer(known="1") in page.links


def test_the_backends_stand_side_by_side(site):
    page = Html(site / urls.BACKENDS)
    rows = page.rows("Backends")
    assert [rows["inductor"][key] for key in ("New", "Old", "Known", "Only here")] == [*"0313"]
    assert rows["nvfuser incomplete"]["Missing"] == "48"
    assert page.rows("Ops on each backend")["inductor"]["· never tested"] == "1"
    assert list(page.rows("Where they differ")) == ["abs", "add", "exp", "log"]
    assert urls.BACKENDS in {link.removeprefix("./") for link in Html(site / urls.HOME).links}


def test_a_backends_page_leads_with_what_is_wrong(site):
    page = Html(site / urls.backend("inductor"))
    assert list(page.tables)[:2] == ["Largest causes", "Failures"]
    assert list(page.rows("Op by dtype")) == ["abs", "add", "exp", "sum"]
    assert list(page.rows("Ops that are held back")) == ["cos"]
    assert "6 ops with nothing wrong" in page.text


@pytest.mark.parametrize(
    ("url", "has_banner"),
    [
        (urls.backend("nvfuser"), True),
        (urls.backend("inductor"), False),
        (urls.op("sum"), True),
        (urls.op("abs"), False),
        (urls.dtype("bool"), True),
    ],
)
def test_the_banner_is_only_where_the_loss_is(site, url, has_banner):
    text = (site / url).read_text()
    assert ('class="notice"' in text, "incomplete" in text) == (has_banner, True)


def test_a_loss_of_unknown_tests_touches_every_op(tmp_path):
    (write_night(tmp_path / "1") / "eager/shard-1.xml").write_text("")
    store(tmp_path / "history", tmp_path / "1", 1)
    assert "The latest run is incomplete" in Html(build(tmp_path) / urls.op("abs")).text


def test_stops_at_one_moment_share_a_line(tmp_path, shared):
    store(tmp_path / "history", shared / "data/opinfo/night-5.tar.xz", 1)
    banner = (build(tmp_path) / urls.HOME).read_text().split('class="notice"')[1].split("</div>")[0]
    assert banner.count("<li>") == 1
    assert "16 test processes on eager stopped early" in banner


def test_an_op_works_only_if_all_of_it_does(site):
    ops = Html(site / urls.OPS).rows("Op by backend")
    assert ops["cos"]["inductor"] == "◐ partly works in 1 of 8 dtypes"
    assert ops["matmul"]["eager"].startswith("? no result")
    assert Html(site / urls.DTYPES).rows("Op by dtype")["sin"]["float32"] == "?"


def test_a_lost_shard_blames_no_other_backend(site):
    alone = Html(site / urls.backend("inductor")).rows("Fails only here")
    assert name_of("abs", "bool") in alone
    assert name_of("sum", "bool") not in alone


def test_an_op_without_a_test_never_runs(site):
    rows = Html(site / urls.backend("inductor")).rows("Ops that never run")
    assert rows["No test was reported"]["Which"] == "tanh"
    assert "Ops that never run" not in Html(site / urls.backend("nvfuser")).tables


def test_a_legend_speaks_of_since_only_where_it_is_printed(site):
    assert "“since”" in Html(site / urls.OPS).text
    assert "“since”" not in Html(site / urls.DTYPES).text


def test_a_release_sets_no_result_apart_from_losses(site):
    page = Html(site / urls.RELEASES)
    assert list(page.rows("Lost")) == ["exp", "log"]
    assert page.rows("No result")["matmul"]["After"] == "? no result"
    assert "../" + urls.compare("night-1", "night-3", change="broke") in page.links


def test_a_release_on_another_branch_has_its_page(tmp_path):
    def night(result):
        names = ("test_out_abs_cpu_bool", "test_dtypes_abs_cpu_bool")
        return {"cpu": [case(names[0], WRONG), case(names[1], result)]}

    labels = [(1, "v1.0", "main"), (2, "v1.0.1", "release/1.0")]
    site = small_site(tmp_path, night("pass"), night(WRONG), night("pass"), labels=labels)
    lost = Html(site / urls.release("v1.0.1")).rows("Lost")["abs"]
    assert (lost["Before"], lost["After"]) == ("◐ partly works", "✕ fails")
    assert Html(site / urls.RELEASES).rows("Releases")["v1.0.1"]["Branch"] == "release/1.0"
    assert broken_links(site) == []


def issue_about(site, words):
    pages = (Html(path) for path in (site / "causes").glob("*.html") if path.name != "index.html")
    return next(page.raw_text for page in pages if words in page.title).split("### Error")[1]


def test_an_issue_has_dates_and_the_environment(site):
    issue = issue_about(site, "not close")
    assert "Last good: night-1, 2 Jan 2026, commit c1\nFirst bad: night-2, 3 Jan 2026" in issue
    assert "https://example.org/c1...c2\nChanged between: driver from 550 to 551" in issue
    assert "driver=551" in issue
    assert "Tests: 1\nFallout: 15 later tests" in issue_about(site, "device-side")


def test_an_issue_reproduces_with_a_steady_test(tmp_path):
    nights = ({"cpu": [case("test_a", a), case("test_b", CRASH)]} for a in ("flaky", CRASH))
    assert "::test_b\n" in issue_about(small_site(tmp_path, *nights), "lowering")


def test_where_few_tests_name_a_dtype_ops_go_by_backend(tmp_path):
    cases = [case(f"test_out_{op}_cpu", "pass") for op in OPS]
    cases.append(case("test_out_abs_cpu_int8", WRONG))
    site = small_site(tmp_path, {"eager": cases, "inductor": cases})
    assert Html(site / urls.DTYPES).tables["Op by backend"][0] == ["Op", "eager", "inductor"]
    rows = Html(site / urls.backend("inductor")).tables["Op by backend"]
    assert [row[:2] for row in rows] == [
        ["Op", "inductor"],
        ["abs", "◐ partly works in 1 of 2 dtypes"],
    ]


def test_a_cut_matrix_keeps_its_broken_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "_MOST_COLUMNS", 1)
    cases = [case(name_of("abs", "bool"), "pass"), case(name_of("abs", "float64"), CRASH)]
    site = small_site(tmp_path, {"eager": cases})
    assert Html(site / urls.DTYPES).tables["Op by dtype"] == [["Op", "float64"], ["abs", "✕"]]


def test_a_project_without_ops_sees_nothing_of_them(tmp_path):
    night = {"": [case("test_login", "pass", "tests.test_web")]}
    site = small_site(tmp_path, night, night, labels=[(1, "v1", "main"), (2, "v2", "main")])
    tabs = (site / urls.HOME).read_text().split('aria-label="Tabs"')[1].split("</nav>")[0]
    assert re.findall(r">(\w+)</a>", tabs) == (
        ["Overview", "Suites", "Explorer", "Compare", "Trends", "Runs", "Releases"]
    )
    pages = (
        path
        for path in site.rglob("*.html")
        if path.stem not in {"problems", "compare", "explorer", "404"}
    )
    assert [
        p.name for p in pages if re.search(r"(?i)\b(pairs?|ops?|dtypes?)\b", Html(p).text)
    ] == []
