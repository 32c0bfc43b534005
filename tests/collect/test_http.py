import httpx
import pytest

from opboard.collect.services.http import Api, Pace
from opboard.errors import ServiceError
from support.collecting import Clock

START = 1_000_000


def api_with(answer):
    clock = Clock()
    api = Api(
        "https://api.example/v3",
        {"private-token": "secret"},
        note=lambda _: None,
        pace=Pace(clock, clock.sleep),
        transport=httpx.MockTransport(answer),
    )
    return api, clock


def answering(*replies):
    replies = iter(replies)
    return api_with(lambda _: next(replies, None) or httpx.Response(200, json=[1]))


def reply(status, text="", **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return httpx.Response(status, text=text, headers=headers)


@pytest.mark.parametrize(
    ("replies", "waits"),
    [
        ([reply(429, retry_after=7)], [7]),
        ([reply(403, retry_after=7, x_ratelimit_remaining=0, x_ratelimit_reset=START + 99)], [7]),
        ([reply(403, x_ratelimit_remaining=0, x_ratelimit_reset=START + 1800)], [1801]),
        ([reply(429, ratelimit_remaining=0, ratelimit_reset=START + 30)], [31]),
        ([reply(403, "You have exceeded a secondary rate limit."), reply(429)], [60, 120]),
        ([reply(500), reply(502), reply(503)], [1, 2, 4]),
    ],
)
def test_waits(replies, waits):
    api, clock = answering(*replies)
    assert api.get("runs", list[int]) == [1]
    assert clock.waits == waits


@pytest.mark.parametrize(
    ("replies", "said", "waited"),
    [
        ([reply(403, "Resource not accessible", x_ratelimit_remaining=9)], "lacks a permission", 0),
        ([reply(429, retry_after=86_400)], "rate limited for 86400 s", 0),
        ([reply(429)] * 5, "rate limit does not lift", 900),
        ([reply(503)] * 5, "keeps failing: 503", 15),
        ([reply(200, "<html>Sign in</html>")], "does not answer like the API", 0),
        ([reply(302, location="/v3/runs")] * 999, "Exceeded maximum allowed redirects", 15),
    ],
)
def test_gives_up(replies, said, waited):
    api, clock = answering(*replies)
    with pytest.raises(ServiceError, match=said):
        api.get("runs", list[int])
    assert sum(clock.waits) == waited


@pytest.mark.parametrize(
    ("location", "token"),
    [
        ("https://api.example/v3/moved", "secret"),
        ("https://storage.example/file", None),
        ("https://api.example:8443/file", None),
        ("http://api.example/file", None),
    ],
)
def test_the_token_stays_with_the_api(location, token, tmp_path):
    def answer(request):
        if request.url.path == "/v3/zip":
            return reply(302, location=location)
        return reply(200, str(request.headers.get("private-token")))

    api_with(answer)[0].download("zip", tmp_path / "file")
    assert (tmp_path / "file").read_text() == str(token)


def test_a_link_to_another_host_is_not_followed_there():
    def answer(request):
        link = (
            {}
            if "page" in request.url.params
            else {"link": '<https://x.example/?page=2>; rel="next"'}
        )
        return httpx.Response(200, json=[request.url.host], headers=link)

    assert list(api_with(answer)[0].pages("runs", list[str])) == [["api.example"]] * 2


def test_no_minute_holds_more_than_900_requests():
    times = []
    api, clock = api_with(lambda _: times.append(clock()) or httpx.Response(200, json=1))
    for _ in range(1000):
        api.get("runs", int)
    assert all(later - earlier >= 60 for earlier, later in zip(times, times[900:], strict=False))


def test_a_post_that_may_have_worked_is_not_repeated():
    api, _ = answering(reply(502))
    with pytest.raises(ServiceError):
        api.write("POST", "comments", {"body": "text"})


def test_a_write_that_is_redirected_is_not_taken_for_done():
    api, _ = answering(reply(301, location="/v3/moved"))
    with pytest.raises(ServiceError, match="301"):
        api.write("POST", "comments", {"body": "text"})
