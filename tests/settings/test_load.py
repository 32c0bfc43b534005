import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.errors import SettingsError
from opboard.settings import Settings, load_settings
from opboard.settings.schema import CauseRule, Expected, Named
from opboard.settings.times import parse_time

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "configuration.md").read_text(encoding="utf-8")
EXAMPLES = [
    example
    for page in ("configuration", "ids", "causes", "statuses", "routine", "troubleshooting")
    for example in re.findall(r"(?s)```yaml\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"))
]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, encoding="utf-8"):
        Path("opboard.yml").write_bytes(text.encode(encoding))
        return load_settings()

    return load


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("", {}),
        ("# nothing\nlinks:\ntitle:\nops:\n  -\n", {}),
        ("title: 3.10\nbranch: no", {"title": "3.10", "branch": "no"}),
        ("expected:\n\xa0\xa0shards:\xa02", {"expected": Expected(shards=2)}),
        ("ops: a, b.c\ndevices: {x: }", {"ops": ("a", "b.c")}),
        ("rerun: {a: 'x {name}'}", {"rerun": {"a": "x {name}"}}),
        ("ops: my_op", {"ops": ("my_op",)}),
        ("backends: [a, b]", {"backends": (Named("a"), Named("b"))}),
        ("backends: {a: A, b: }", {"backends": (Named("a", "A"), Named("b"))}),
        ("backends: [a: A, {name: b}]", {"backends": (Named("a", "A"), Named("b"))}),
        ("backends: {tile: T, math: M}", {"backends": (Named("tile", "T"), Named("math", "M"))}),
        ("configs: {a: {match: 'x/*'}}", {"configs": (Named("a", match=("x/*",)),)}),
        ("expected: {shards: '4'}", {"expected": Expected(shards=4)}),
        ("expected: {shards: {a: 2}}", {"expected": Expected(shards={"a": 2})}),
        ("causes: {match: x, kind: Other}", {"causes": (CauseRule("x"),)}),
        (
            "causes: [&a {match: x, title: t}, {<<: *a, match: y}]",
            {"causes": (CauseRule("x", "t"), CauseRule("y", "t"))},
        ),
        ("rerun: cd ${HOME} && pytest {node_id}", {"rerun": "cd ${HOME} && pytest {node_id}"}),
    ],
)
def test_spellings(load, text, settings):
    assert load(text) == Settings(**settings)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(load, encoding):
    assert load("title: Größe\r\nops: [a]\r\n", encoding) == Settings(title="Größe", ops=("a",))


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("title: a\nbakends: []", 2, "unknown key 'bakends'. Did you mean 'backends'?"),
        ("links:\n  comit: x", 2, "Did you mean 'commit'?"),
        ("backends:\n- name: a\n  titel: b", 3, "Did you mean 'title'?"),
        ("backends:\n- nmae: a", 2, "Did you mean 'name'?"),
        ("backends:\n- nme: a", 2, "Did you mean 'name'?"),
        ("shards: 4", 1, "Did you mean 'shards', indented under 'expected'?"),
        ("expected.backends: a", 1, "Did you mean 'backends', indented under 'expected'?"),
        ("expected: {backends: a, shards: {b: 2}}", 1, "'b' has shards, but is not among"),
        ("rerun: {file}", 1, "quote a command"),
        ("rerun: pytest {{name}}", 1, "{{name}} is no placeholder"),
        ("rerun:\n  a: pytest {node-id}", 2, "{node-id} is no placeholder"),
        ("zzz: 1", 1, "The keys here are title, "),
        ("title: a\n\ntitle: b", 3, "already set on line 1"),
        ("backends: [a, a]", 1, "'a' is listed twice"),
        ("\ntitle: [a]", 2, "title must be one value, not a list"),
        ("links: x", 1, "links must hold `key: value` lines"),
        ("- a", 1, "The file must hold"),
        ("expected:\n  shards: -1", 2, "not a whole number"),
        ("causes:\n- title: x", 2, "needs a value for 'match'"),
        ("causes:\n- match: x\n  kind: bad", 3, "not one of infrastructure"),
        ("causes:\n- match: '('", 2, "not a valid regular expression"),
        ("id_patterns:\n- (?P<op>a)\n- (?P<opp>a)", 3, "named from: check, op"),
        ("rerun: pytest {nodeid}", 1, "{nodeid} is no placeholder"),
        ("links:\n  run: https://x/{run.real}", 2, "{run.real} is no placeholder"),
        ("links:\n  run: https://x/{run", 2, "expected '}'"),
        ("links:\n  run: javascript:alert(1)", 2, "does not start with https"),
        ("links:\n\trun: x", 2, "Indent with spaces"),
        ("title: a: b", 1, "not valid YAML"),
    ],
)
def test_a_mistake_gets_its_line(load, text, line, message):
    with pytest.raises(SettingsError, match=f"opboard.yml, line {line}: .*{re.escape(message)}"):
        load(text)


@given(
    st.lists(
        st.sampled_from([*Settings.__struct_fields__, *"\n-[]{}'", ": ", " ", "&a ", "*a", "<<"])
    )
)
def test_any_text_gives_settings_or_one_message(tmp_path_factory, pieces):
    file = tmp_path_factory.getbasetemp() / "any.yml"
    file.write_text("".join(pieces))
    try:
        outcome = load_settings(file)
    except SettingsError as error:
        outcome = str(error)
    assert isinstance(outcome, Settings) or outcome.startswith(str(file))


def test_paths_are_relative_to_the_file(tmp_path):
    (tmp_path / "board.yml").write_text("content: pages")
    config = load_settings(tmp_path / "board.yml")
    assert (config.content, config.templates) == (f"{tmp_path}/pages", f"{tmp_path}/templates")


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_manual_examples_load(load, example):
    assert load(example) != Settings()


def test_the_manual_names_every_key():
    assert [key for key in Settings.__struct_fields__ if f"| `{key}" not in MANUAL] == []


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2027-01-04", (1, 4, 0)),
        ("2027/1/4 2:00", (1, 4, 2)),
        ("20270104", (1, 4, 0)),
        ("2027-01-04t03:00:00+01:00", (1, 4, 2)),
        ("2027-01-04 04:00 UTC+2", (1, 4, 2)),
        ("4 Jan 2027 2pm", (1, 4, 14)),
        ("January 4th, 2027", (1, 4, 0)),
        ("Mon Jan  4 02:00:00 UTC 2027", (1, 4, 2)),
        ("14.01.2027", (1, 14, 0)),
        ("1/14/2027", (1, 14, 0)),
        ("@1799028000", (1, 4, 2)),
    ],
)
def test_times(text, moment):
    assert parse_time(text) == datetime(2027, *moment, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2027", "could be"),
        ("Jan 2027", "lacks a year, month or day"),
        ("27-01-14", "year in full"),
        ("2027-02-30", "not a date"),
        ("2027-13-01", "not a date"),
        ("2027-01-04 02:00 CST", "time zone 'CST'"),
    ],
)
def test_unclear_times_are_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse_time(text)
