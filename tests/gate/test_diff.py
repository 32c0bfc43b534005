import json
import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from opboard.render.github.markdown import code, code_block, prose
from support.commands import command
from support.nights import NEAR, WRONG, case, store, write_report

HOSTILE = "@octocat #12 GH-3 <img src=x> [a](http://b.c) www.d.e `` ``` </details> :tada: deadbeef1"
RESULTS = {
    "test_broke": ("pass", WRONG),
    "test_old": (WRONG, WRONG),
    "test_fixed": (WRONG, "pass"),
    "test_silenced": (WRONG, "xfail"),
    "test_missing": ("pass", None),
    "test_added": (None, "pass"),
    "test_flaky": ("flaky", NEAR),
    "test_known": ("pass", WRONG),
}


def runs(results):
    return [
        write_report(
            Path(side, "r.xml"), [case(n, r[i]) for n, r in results.items() if r[i]]
        ).parent
        for i, side in enumerate(("base", "head"))
    ]


def live_text(markdown):
    """What a CommonMark reader leaves outside code."""
    tokens = MarkdownIt().parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    assert not {"link_open", "image", "html_inline"} & {token.type for token in inline}
    blocks = [token.content for token in tokens if token.type == "html_block"]
    return " ".join([*blocks, *(token.content for token in inline if token.type == "text")])


def test_json_has_the_fixed_keys():
    document = json.loads(command("diff", *runs(RESULTS), "--format=json").stdout)
    changes = ("broke", "flaky", "fixed", "silenced", "missing", "added")
    assert {change: [test["name"] for test in document[change]] for change in changes} == {
        "broke": ["test_broke", "test_known"],
        **{change: [f"test_{change}"] for change in changes[1:]},
    }
    assert document["complete"] is True
    assert {"pattern", "summary", "count"} <= document["findings"][0].keys()


def test_stored_runs_compare_as_their_files_do():
    base, head = runs(RESULTS)
    store("history", base, 1)
    store("history", head, 2)
    table = command("diff", base, head).stdout
    assert command("diff", "night-1", "night-2").stdout == table
    assert "2 broke, 0 worse, 1 flaky, 1 fixed, 1 silenced, 1 missing, 1 added" in table
    assert "neither a path nor a run" in command("diff", "night-1", "night-9", status=2).stderr


def test_the_report_puts_each_test_in_its_section_with_its_command(known_file):
    known_file.write_text("- {name: test_known, reason: later}")
    text = command("diff", *runs(RESULTS), "--format=markdown").stdout
    assert re.findall(r"(?:### |<summary>)([\w ]+) \(|pytest test_ops.py::\w+::(\w+)", text) == [
        (word, "") if word[0].isupper() else ("", word)
        for word in (
            *("New failures", "test_broke", "Already broken on the base", "test_old"),
            *("Flaky", "test_flaky", "Known failures", "test_known"),
            *("Not run", "test_missing", "test_silenced", "Fixed", "test_fixed"),
        )
    ]


def test_a_huge_report_fits_and_counts_what_it_leaves_out():
    def word(number):
        return "".join("kmnpqrsvwz"[int(digit)] for digit in str(number))

    results = {f"test_{'é' * 80}{n}": ("pass", f"no {word(n % 700)}y here") for n in range(3000)}
    text = command("diff", *runs(results), "--format=markdown").stdout
    left_out = [int(n.replace(",", "")) for n in re.findall(r"(?m)^_([\d,]+) more", text)]
    assert 30_000 < len(text.encode()) <= 65_536
    assert text.count("\npytest ") + sum(left_out) == 3000


def test_users_text_is_inert_in_the_report(known_file):
    known_file.write_text(f"- {{name: test_known, reason: '{HOSTILE}'}}")
    results = RESULTS | {f"test_x[{HOSTILE}\n```\n@octocat]": ("pass", HOSTILE)}
    text = command("diff", *runs(results), "--format=markdown").stdout
    assert "octocat" in text
    assert not re.search("octocat|#12|GH-3|img|www|tada|deadbeef", live_text(text))


@given(st.lists(st.sampled_from([*HOSTILE.split(), " ", "\n", "\\", "`", "*", ".", "a"])))
def test_no_text_escapes(parts):
    text = "".join(parts)
    markdown = f"x {prose(text)}\n\nx {code(text)}\n\n{code_block([text])}\n\nend"
    assert re.fullmatch(r"[xa .:,]*end", live_text(markdown))


def test_the_report_sets_a_findings_error_as_one_piece_of_code():
    base = write_report(Path("base/r.xml"), [case("test_x", "pass")])
    head = write_report(Path("head/r.xml"), [case("test_x", "ValueError: @all is not *it*")])
    findings = command("diff", base, head, "--format=markdown").stdout.partition("**Findings**")[2]
    assert findings.strip().splitlines()[0].endswith(". `ValueError: @all is not *it*`")
