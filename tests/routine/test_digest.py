import re
from datetime import timedelta
from pathlib import Path

import pytest

from support.commands import command
from support.nights import NEAR, WRONG, case, write_report
from support.services import Reply

HOSTILE = (
    "ValueError: <!channel> <@U1> @here `@everyone` ~town #dev [a](https://e.test) www.e.test &lt;"
)


def test_a_quiet_run_is_posted_only_on_request(nights, chat):
    nights.store()
    command("notify")
    assert chat.posts == []
    command("notify", "--always")
    command("notify", "--always")
    assert chat.posts == ["Test status, run n1: All 8 tests passed."]


def test_a_dry_run_prints_the_post_and_needs_no_webhook(nights, chat, monkeypatch):
    nights.store(add=WRONG)
    with monkeypatch.context() as without:
        without.delenv("OPBOARD_WEBHOOK_URL")
        printed = command("notify", "--dry-run").stdout
        assert "Set OPBOARD_WEBHOOK_URL" in command("notify", status=2).stderr
    command("notify")
    assert chat.posts == [printed.rstrip("\n")]


def test_a_flake_and_its_end_are_no_news(nights, chat):
    for result in ("flaky", "pass", "flaky", "pass"):
        nights.store(add=result)
    nights.store(add=NEAR)
    command("notify")
    nights.store()
    command("notify")
    assert chat.posts == []


def test_news_whose_post_failed_goes_with_the_next_run(nights, chat):
    nights.store()
    nights.store(add=WRONG)
    chat.api.fail("", Reply(500))
    command("notify", status=2)
    nights.store(add=WRONG)
    command("notify")
    (post,) = chat.posts
    assert "run n3" in post
    assert "• In run n2: " in post


def test_a_late_shard_is_posted_if_more_broke_in_it(nights, chat):
    nights.store()
    nights.store(lost=True)
    command("notify")
    write_report(Path("late/eager/shard-2-of-2.xml"), [case("test_out_mul_cuda_float32", WRONG)])
    command("ingest", "late", "--run", "n2")
    command("notify")
    command("notify")
    assert ["not close" in post for post in chat.posts] == [False, True]


def test_an_overdue_run_is_told_once(nights, chat):
    nights.start -= timedelta(hours=10)
    nights.store(add=WRONG)
    command("notify")
    Path("opboard.yml").write_text("stale_after_hours: 8")
    command("notify")
    command("notify")
    assert ["A run is overdue" in post for post in chat.posts] == [False, True]


def test_a_rate_limit_is_waited_out(nights, chat):
    nights.store(add=WRONG)
    chat.api.fail("", Reply(429, headers={"retry-after": 0}))
    command("notify")
    assert len(chat.posts) == 1


def test_no_error_shows_the_url(nights, chat, monkeypatch):
    nights.store(add=WRONG)
    errors = []
    for status in (400, 403, 404, 302, 503):
        chat.api.fail("", Reply(status, {"message": chat.url}, {"location": chat.url}))
        errors.append(command("notify", status=2).output)
        assert f"answered {status}" in errors[-1]
    for url in (chat.SECRET, f"http://127.0.0.1:{chat.SECRET}", f"{chat.url}\n{chat.url}"):
        monkeypatch.setenv("OPBOARD_WEBHOOK_URL", url)
        errors.append(command("notify", status=2).output)
        assert "is not a URL" in errors[-1]
    assert not re.search("secret|T000|127.0", "".join(errors))
    assert chat.posts == []


def test_output_cannot_mention_or_link(nights, chat):
    nights.store(add=HOSTILE)
    command("notify")
    (post,) = chat.posts
    assert "channel" in post
    assert not re.search(r"[<>]|@\w|://|\]\(|www\.|&(?!amp;)", post)
    assert not re.search("[#~@]", re.sub("`[^`]*`", "", post))


@pytest.mark.usefixtures("nights")
def test_the_longest_post_fits(chat):
    Path("opboard.yml").write_text(f"title: a{'&' * 500}\nsite_url: https://s.example/{'a' * 250}")
    for backend in ("eager", "inductor", "nvfuser", "xla", "mps", "cuda", "cpu"):
        cases = [case(f"test_{'😀&' * 200}{n}", f"{backend}Error: {'😀&' * 900}") for n in range(9)]
        write_report(Path("reports", backend, "junit.xml"), cases)
    command("ingest", "reports", "--run", "&" * 200)
    command("notify")
    assert len(chat.posts[0].encode("utf-16-le")) <= 4_000
    assert "Site: " in chat.posts[0]
