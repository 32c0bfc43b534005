from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.analyse.known import Entry, match, review
from opboard.analyse.known.describing import entries_for
from opboard.load.known.file import load_known
from opboard.settings import Settings
from support.commands import command
from support.nights import (
    BACKENDS,
    DTYPES,
    OPS,
    WRONG,
    case,
    name_of,
    run_of,
    store,
    write_night,
    write_report,
)

OTHER = "RuntimeError: the rank is too high"


def failing(condition):
    return lambda *test: WRONG if condition(*test) else "pass"


@pytest.fixture(scope="module")
def all_failing(tmp_path_factory):
    return run_of(write_night(tmp_path_factory.mktemp("night"), lambda *_: WRONG))


@pytest.mark.parametrize(
    ("fields", "tests"),
    [
        ({"backend": ("Eager",), "op": ("add", "mul")}, 16),
        ({"dtype": ("torch.half",), "check": ("test_out",)}, 36),
        ({"dtype": ("complex*",), "op": ("s*",)}, 18),
        ({"name": ("test_out_add_cuda_bool",), "suite": ("test_ops.py",)}, 3),
        ({"name": ("test_out_add",)}, 0),
        ({"op": ("torch.add",), "exceptions": ("half", "Eager")}, 14),
        ({"op": ("add",), "exceptions": ("*_int*", "test_out_add_cuda_bool")}, 15),
        ({"backend": ("eager",), "exceptions": ("ADD mul",)}, 80),
        ({"backend": ("eager",), "exceptions": ("TestCommonCUDA",)}, 0),
        ({"op": ("aten::add",)}, 24),
        ({"classname": ("test_ops.TestCommonCUDA",), "op": ("add",)}, 24),
        ({"keyword": ("OUT_ADD", "(mul and not mat)"), "file": ("../test/test_ops.py",)}, 48),
        ({"keyword": ("add",), "file": ("ops.py",)}, 0),
    ],
)
def test_matching(all_failing, fields, tests):
    assert len(match([Entry(**fields, reason="later")], all_failing.tests)) == tests


@pytest.mark.parametrize(
    ("condition", "entries"),
    [
        (lambda b, o, _: (b, o) == ("eager", "add"), 1),
        (lambda _, o, d: d == "float16" and o in OPS[:5], 1),
        (lambda b, o, d: b != "eager" and o in OPS[:3] and d in DTYPES[-2:], 1),
        (lambda b, o, d: (b, o) == ("eager", "add") or d == "bool", 2),
        (lambda b, o, d: (b, o) == ("eager", "add") and d != "bool", 1),
        (lambda *test: test in {("eager", "add", "bool"), ("eager", "sin", "int32")}, 1),
    ],
    ids=["op", "dtype", "block", "op and dtype", "op but one", "scattered"],
)
def test_add_uses_few_entries_and_then_the_gate_passes(condition, entries):
    night = write_night(Path("night"), failing(condition))
    command("known", "add", night, "--issue=https://example.org/1", "--expires=2999-01-31")
    assert [(e.issue, e.expires) for e in load_known(Settings())] == [
        ("https://example.org/1", date(2999, 1, 31))
    ] * entries
    command("gate", night)
    assert command("known", "add", night).stdout == "Nothing to add.\n"


SUBSETS = st.tuples(*(st.sets(st.sampled_from(values)) for values in (BACKENDS, OPS, DTYPES)))


@given(st.lists(SUBSETS, min_size=1, max_size=4), st.sets(st.integers(0, 287), max_size=30))
def test_entries_cover_exactly_the_wanted_tests(all_failing, blocks, flipped):
    ids = all_failing.tests["backend", "op", "dtype"].rows()
    wanted = pl.Series([any(all(map(set.__contains__, b, id_)) for b in blocks) for id_ in ids])
    wanted ^= pl.Series([row in flipped for row in range(len(ids))])
    covered = match(entries_for(all_failing, wanted), all_failing.tests)
    assert set(covered["row"]) == set(wanted.arg_true())


@pytest.mark.parametrize("owner", ["sum", "Add/0", "Add.helper", "org.x.AddTest", "a b", "m.A.B"])
def test_an_entry_tells_any_class_from_its_neighbour(owner):
    def report(result):
        cases = [case("works*", WRONG, owner), case("works*", result, f"{owner}2")]
        return write_report(Path("r.xml"), [*cases, case("works_too", result, owner)])

    command("known", "add", report("pass"))
    assert "2 new failures" in command("gate", report(WRONG), status=1).stdout


def test_add_by_cause():
    night = write_night(Path("night"), lambda _, o, __: {"add": WRONG, "mul": OTHER}.get(o, "pass"))
    command("known", "add", night, "--cause=rank is", "--reason=Needs a kernel")
    assert [(e.op, e.reason) for e in load_known(Settings())] == [(("mul",), "Needs a kernel")]
    assert "c1eb37735b97" in command("known", "add", night, "--cause=nothing", status=2).stderr


@pytest.mark.parametrize(
    ("result", "fields", "stale"),
    [
        (WRONG, {}, None),
        (WRONG, {"expires": date(2026, 1, 2)}, None),
        (WRONG, {"expires": date(2026, 1, 1)}, "expired"),
        (OTHER, {"cause": "c1eb37735b97"}, "different"),
        ("pass", {}, "passing"),
        ("flaky", {}, None),
        ("skip", {}, None),
        (None, {}, "gone"),
        (None, {"deselected": True}, None),
        (None, {"backend": ("rocm",)}, None),
        (None, {"backend": ("rocm*",)}, None),
        ("pass", {"config": ("h100",)}, None),
        (None, {"suite": ("test_ops",)}, "gone"),
        (None, {"suite": ("test_in_another_shard",)}, None),
        (WRONG, {"cause": "are not close"}, None),
    ],
)
def test_staleness(result, fields, stale):
    run = run_of(write_night(Path("night"), lambda _, op, __: result if op == "add" else "pass"))
    (state,) = review([Entry(op=("add",), reason="later", **fields)], run, date(2026, 1, 2))
    assert state.stale == stale


BEFORE = """\
# Ours.
- op: add  # still broken
  reason: one

# About mul.
- op: mul  # mended
  # An aside.
  reason: >
    two # no comment

# About the rest.
- op: [abs, sin, exp, cos]
  reason: 'three'
- reason: four
  name:
    - test_out_log_cuda_bool
    - test_gone
"""
AFTER = """\
# Ours.
- op: add  # still broken
  reason: one

# About mul.
# mended
  # An aside.

# About the rest.
- op: [sin, exp]
  reason: 'three'
- reason: four
  name:
    - test_out_log_cuda_bool
"""


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_edits_keep_comments_and_layout(known_file, mark, ending):
    def saved(text):
        return (mark + text.replace("\n", ending)).encode()

    known_file.write_bytes(saved(BEFORE))
    night = write_night(Path("night"), failing(lambda _, o, __: o in {"add", "sin", "exp", "log"}))
    assert "STALE: passing again" in command("known", "list", "--stale", night).stdout
    command("known", "prune", night, "--dry-run")
    assert known_file.read_bytes() == saved(BEFORE)
    command("known", "prune", night)
    assert known_file.read_bytes() == saved(AFTER)
    command("known", "add", night)
    assert known_file.read_bytes().startswith(saved(AFTER))
    command("gate", night)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- op: sin, add, cos # a\n  reason: x\n", "- op: add # a\n  reason: x\n"),
        ("- # a - b\n  # - c\n  op: sin\n  reason: x\n", "# a - b\n  # - c\n"),
        ("- op: sin\n  reason: | # a\n    x\n", "  # a\n"),
    ],
)
def test_pruning_other_layouts(known_file, before, after):
    known_file.write_text(before)
    command("known", "prune", write_night(Path("night"), failing(lambda _, o, __: o == "add")))
    assert known_file.read_text() == after


def test_a_suite_is_gone_once_a_stored_run_lacks_it(known_file):
    known_file.write_text("- {suite: test_old, reason: x}")
    store("history", write_night(Path("night")), 1)
    assert "(gone)" in command("known", "prune").stdout


@pytest.mark.parametrize(("twin", "classname"), [("test_other", ()), ("test_add", ("",))])
def test_a_function_gets_a_class_only_to_keep_a_method_out(twin, classname):
    def report(result):
        cases = [case("test_add", WRONG, "test_add"), case(twin, result, "test_add.TestA")]
        return write_report(Path("r.xml"), cases)

    command("known", "add", report("pass"))
    assert [entry.classname for entry in load_known(Settings())] == [classname]
    assert "1 new failure" in command("gate", report(WRONG), status=1).stdout


@pytest.mark.parametrize("name", ["adds, subtracts", "setUpClassic", "Sum.works"])
def test_a_name_that_looks_like_something_else_is_added(name):
    report = write_report(Path("r.xml"), [case(name, WRONG), case("works", "pass")])
    command("known", "add", report)
    command("gate", report)


def test_what_a_lost_shard_hides_is_not_pruned(known_file):
    text = (
        f"- {{name: {name_of('sum', 'bool')}, backend: eager, reason: a}}\n- {{op: sum, reason: b}}"
    )
    known_file.write_text(text)
    store("history", write_night(Path("first")), 1)
    night = write_night(
        Path("night"), lambda b, o, _: None if b == "eager" and o in OPS[6:] else "pass"
    )
    assert "incomplete" in command("known", "prune", night).stdout
    store("history", night, 2)
    command("known", "prune")
    command("known", "prune", "night-2")
    assert known_file.read_text() == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("- reason: all", "needs a backend, op"),
        ("- op: add", "This entry needs a value for 'reason'"),
        ("- backend: eager\n  op:\n  reason: x", "line 2: op is empty"),
        ("- {backend: eager, name: [], reason: x}", "name is empty"),
        ("- {op: add, reason: x, expires: today}", "not a fixed date"),
        ("- op: add\n  reason: x\n  cause: # of elements differ", "line 3: cause: it is empty"),
        ("- {opp: add, reason: x}", "Did you mean 'op'"),
        ("- {op: add, reason: x, expires: soon}", "expires"),
        ("- {op: add, reason: x, issue: 'javascript:x'}", "must be a link"),
        ("- {keyword: a b, reason: x}", "-k"),
        ("- op:\u00a0sum\n  reason: x", "is unchanged"),
        ("[{op: sum, reason: x}]", "is unchanged"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(known_file, text, words):
    known_file.write_text(text, "utf-8")
    night = write_night(Path("night"), failing(lambda _, op, __: op == "add"))
    assert words in command("known", "add", night, status=2).stderr
    assert known_file.read_text("utf-8") == text
    assert {path.name for path in Path().iterdir()} == {"night", known_file.name}


@pytest.mark.parametrize("typed", ["add, linalg.*", "[add, eigh]", "add linalg_eigh"])
def test_an_exception_holds_however_it_is_typed(known_file, typed):
    known_file.write_text(f"- backend: cuda\n  except: {typed}\n  reason: x")
    cases = [case(f"test_out_{op}_cuda_bool", WRONG) for op in ("add", "linalg_eigh", "mul")]
    assert "2 new failures" in command("gate", write_report(Path("r.xml"), cases), status=1).stdout


def test_an_entry_for_a_file_spares_another_of_its_name(known_file):
    known_file.write_text("- {name: a/test_m.py::test_f, reason: x}")
    cases = [case("test_f", WRONG, module) for module in ("a.test_m", "test_m")]
    assert "1 new failure" in command("gate", write_report(Path("r.xml"), cases), status=1).stdout


@pytest.mark.parametrize(("backend", "stale"), [("eager", True), ("inductor", False)])
def test_an_entry_is_judged_where_its_backend_is_whole(known_file, backend, stale):
    known_file.write_text(f"- {{backend: {backend}, op: add, reason: x}}")
    night = write_night(Path("night"))
    (night / "inductor/shard-1.xml").write_text("<testsuite><testcase ")
    assert ("passing again" in command("known", "list", night).stdout) == stale


def test_an_exception_may_hold_a_space(known_file):
    known_file.write_text("- {op: add, except: RTX 4090, reason: x}")
    cases = [case("test_out_add_cuda_bool", WRONG), case("test_out_mul_cuda_bool", "pass")]
    report = write_report(Path("r.xml"), cases)
    command("gate", report, "--backend", "h100")
    command("gate", report, "--backend", "RTX 4090", status=1)
