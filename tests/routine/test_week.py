from pathlib import Path

from support.commands import command

SHAPE = "RuntimeError: shapes cannot be multiplied"
OLD = "NotImplementedError: no kernel"
SETTINGS = """\
site_url: https://status.example/ops
links: {compare: "https://git.example/compare/{base}...{head}"}
owners: [{owner: "@acme/math", op: [mul, neg]}]
"""


def test_a_week_and_a_half(nights, chat, github):
    Path("opboard.yml").write_text(SETTINGS)

    def night(**results):
        """What was posted, and the first word of each line of the plan."""
        nights.store(abs=OLD, **results)
        chat.posts.clear()
        plan = command("issues", "--yes").stdout
        command("notify")
        posted, asked = list(chat.posts), len(github.api.requests)

        command("issues", "--yes")
        command("notify")
        assert chat.posts == posted
        assert {request.method for request in github.api.requests[asked:]} == {"GET"}
        return "".join(posted), [line.split()[0] for line in plan.splitlines()]

    nothing = ["No"]
    post, plan = night()
    assert ("run n1: 1 of 8 tests failed" in post, plan) == (True, nothing)
    assert night() == ("", nothing)  # what failed from the start is not new

    post, plan = night(mul=SHAPE, cos="TimeoutError: once")
    assert plan == nothing
    assert "and `test_out_mul_cuda_float32`), with 2 causes. For `@acme/math`." in post
    assert post.endswith("Site: https://status.example/ops/index.html")

    assert night(mul=SHAPE)[1] == ["Open"]
    (issue,) = github.issues.values()
    assert issue["title"] == SHAPE
    for fact in ("Tests: 1", "Ops: mul", "float32", "eager", "n3", "c2...c3", "`@acme/math`"):
        assert fact in issue["body"]
    assert "pytest test_ops.py::TestCommonCUDA::test_out_mul_cuda_float32" in issue["body"]

    post, plan = night(lost=True)
    assert ("Incomplete run" in post, plan) == (True, nothing)
    assert night(mul=SHAPE) == ("", nothing)
    assert night(mul=SHAPE, neg=SHAPE)[1] == ["Update"]
    assert "Tests: 2" in issue["body"]

    assert "recovered" in night()[0]
    assert night() == ("", nothing)
    assert night(lost=True)[1] == nothing
    assert night()[1] == ["Close"]
    assert (issue["state"], issue["state_reason"]) == ("closed", "completed")
    assert night(neg=SHAPE)[1] == ["Reopen"]
    assert (issue["state"], len(github.issues)) == ("open", 1)
    assert "Fixed" not in issue["body"]

    command("render")
    link = f'<a href="{issue["html_url"]}">Issue #1</a>'
    pages = {
        p.relative_to("site-src/docs"): p.read_text() for p in Path("site-src/docs").rglob("*.md")
    }
    linked = {str(path.parent) for path, text in pages.items() if link in text}
    assert linked >= {".", "causes"}
    (owner,) = (text for path, text in pages.items() if path.match("owners/acme*"))
    assert "## New failures" in owner
    assert "test_out_neg" in owner
    assert "test_out_abs" not in owner
    assert "Owner: @acme/math" in pages[Path("index.md")]
