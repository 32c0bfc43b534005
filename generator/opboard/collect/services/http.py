"""Requests to a CI service: pagination, redirects, rate limits and retries."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec

from opboard.collect.model import BrokenError, GoneError, RefusedError
from opboard.errors import ServiceError, SettingsError
from opboard.progress import Note

T = TypeVar("T")
Params = Mapping[str, str | int]
Body = Mapping[str, object]

TRIES = 5
PER_MINUTE = 850  # GitHub allows 900 reads a minute
LONGEST_WAIT = 3700  # an hourly limit resets within this many seconds
RESERVE = 50  # requests kept back for deploying the site and for comments


class _Failure(msgspec.Struct):
    message: str


class _TryAgainError(Exception):
    def __init__(self, reason: str, *, limited: bool = False) -> None:
        super().__init__(reason)
        self.limited = limited


class Pace:
    """Holds every thread back while a rate limit applies."""

    def __init__(
        self, clock: Callable[[], float] = time.time, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.clock, self.sleep = clock, sleep
        self._lock = threading.Lock()
        self._sent: deque[float] = deque(maxlen=PER_MINUTE)
        self._resume = 0.0

    def pause(self, seconds: float) -> bool:
        """Pause all requests, and return whether they were not paused already."""
        now, before = self.clock(), self._resume
        self._resume = max(before, now + seconds)
        return before <= now

    def wait(self) -> None:
        with self._lock:
            if len(self._sent) == PER_MINUTE:
                self._resume = max(self._resume, self._sent[0] + 60)
            if (seconds := self._resume - self.clock()) > 0:
                self.sleep(seconds)
            self._sent.append(self.clock())


class Api:
    """A client for one service. Credentials go only to its own scheme, host and port."""

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str],
        *,
        note: Note,
        pace: Pace | None = None,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        try:
            self._url = httpx.URL(url.rstrip("/") + "/")
        except httpx.InvalidURL as error:
            raise SettingsError(f"The API's address is not a URL: {error}") from None
        if self._url.scheme not in {"http", "https"} or not self._url.host:
            raise SettingsError("The API's address must start with https:// or http://.")
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise SettingsError("The token holds characters that no token has.")
        self._headers, self._note, self.pace = headers, note, pace or Pace()
        self._client = httpx.Client(
            transport=transport,
            timeout=60,
            headers={"user-agent": "opboard"},
            event_hooks={"request": [self._before_request], "response": [self._after_request]},
        )
        self._remaining: int | None = None
        self.last_status = 0  # until there is a reply

    def affords(self, requests: int) -> bool:
        """Whether so many requests fit in what is left of the hourly limit."""
        return self._remaining is None or requests + RESERVE <= self._remaining

    def get(self, path: str, shape: type[T]) -> T:
        return self._exchange("GET", self._url.join(path), lambda reply: _decode(reply, shape))

    def pages(self, path: str, shape: type[T], params: Params | None = None) -> Iterator[T]:
        """Each page of a list as a `shape`, fetched when it is asked for."""
        url: httpx.URL | None = self._url.join(path).copy_merge_params(
            {"per_page": 100, **(params or {})}
        )
        while url:
            page, url = self._exchange(
                "GET", url, lambda reply: (_decode(reply, shape), self._next_page(reply))
            )
            yield page

    def read(self, path: str) -> bytes:
        return self._exchange("GET", self._url.join(path), httpx.Response.read)

    def write(self, method: str, path: str, body: Body) -> None:
        self._exchange(method, self._url.join(path), httpx.Response.read, body)

    def send(self, method: str, path: str, body: Body, shape: type[T]) -> T:
        """Write, and return the reply as a `shape`."""
        url = self._url.join(path)
        return self._exchange(method, url, lambda reply: _decode(reply, shape), body)

    def download(self, path: str, target: Path) -> None:
        def save(reply: httpx.Response) -> None:
            with target.open("wb") as file:
                file.writelines(reply.iter_bytes())

        self._exchange("GET", self._url.join(path), save)

    def _exchange(
        self,
        method: str,
        url: httpx.URL,
        use: Callable[[httpx.Response], T],
        body: Body | None = None,
    ) -> T:
        """What `use` makes of the reply. Each try starts at the API, as its links soon expire."""
        for tried in range(TRIES):
            try:
                # A redirect can turn a write into a read, which would look like success.
                with self._client.stream(
                    method, url, json=body, follow_redirects=method == "GET"
                ) as reply:
                    self._check(reply, url, tried)
                    return use(reply)
            except (httpx.RequestError, _TryAgainError) as error:
                reason = str(error) or type(error).__name__
                limited = isinstance(error, _TryAgainError) and error.limited
            # A POST that got no clear answer may have taken effect.
            if method == "POST" and not limited:
                break
            if not limited and tried + 1 < TRIES:
                self.pace.sleep(2**tried)
        failure = ServiceError if limited else BrokenError
        raise failure(f"{_shown(url)} keeps failing: {reason}.")

    def _before_request(self, request: httpx.Request) -> None:
        """Set or remove the credentials. httpx would pass GitLab's on after a redirect."""
        if self._is_ours(request.url):
            self.pace.wait()
            request.headers.update(self._headers)
        else:
            for name in self._headers:
                request.headers.pop(name, None)

    def _after_request(self, reply: httpx.Response) -> None:
        self.last_status = reply.status_code
        remaining = _number(reply, "x-ratelimit-remaining")
        if remaining is not None and self._is_ours(reply.url):
            self._remaining = remaining

    def _check(self, reply: httpx.Response, asked: httpx.URL, tried: int) -> None:
        """Raise the error that fits a reply that is no success."""
        if reply.is_success:
            return
        status = reply.status_code
        answer = f"{status} {httpx.codes.get_reason_phrase(status)}"
        if status in {HTTPStatus.NOT_FOUND, HTTPStatus.GONE}:
            raise GoneError(f"{_shown(asked)} answered {answer}: check the name and the token.")
        if reply.is_server_error or not self._is_ours(reply.url):
            raise _TryAgainError(answer)
        if (seconds := self._limit(reply, tried)) is not None:
            if seconds > LONGEST_WAIT:
                raise ServiceError(f"{asked.host} is rate limited for {seconds:.0f} s more.")
            if self.pace.pause(seconds):
                self._note(f"Waiting {seconds:.0f} s for the rate limit of {asked.host}.")
            raise _TryAgainError("the rate limit does not lift", limited=True)
        if status in {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}:
            raise RefusedError(
                f"{_shown(asked)} answered {answer}: the token in the environment is missing, "
                "has expired or lacks a permission."
            )
        raise ServiceError(f"{_shown(asked)} answered {answer}{_explanation(reply)}.")

    def _limit(self, reply: httpx.Response, tried: int) -> float | None:
        """How long a rate limit lasts, if this reply is one."""
        if reply.status_code not in {HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS}:
            return None
        if (seconds := _number(reply, "retry-after")) is not None:
            return seconds
        for prefix in ("x-ratelimit", "ratelimit"):
            reset = _number(reply, f"{prefix}-reset")
            if reset and _number(reply, f"{prefix}-remaining") == 0:
                # The margin grows in case the two clocks disagree.
                return max(reset - self.pace.clock(), 0.0) + (1 << 2 * tried)
        if reply.status_code == HTTPStatus.FORBIDDEN and b"rate limit" not in reply.read().lower():
            return None
        return 60 << tried

    def _next_page(self, reply: httpx.Response) -> httpx.URL | None:
        # Only the query is taken: a server behind a proxy may not know its own address.
        if link := reply.links.get("next"):
            return reply.url.copy_with(query=httpx.URL(link["url"]).query)
        page = reply.headers.get("x-next-page")
        return reply.url.copy_set_param("page", page) if page else None

    def _is_ours(self, url: httpx.URL) -> bool:
        return (url.scheme, url.netloc) == (self._url.scheme, self._url.netloc)


def _decode(reply: httpx.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.read(), type=shape)
    except msgspec.DecodeError as error:
        raise ServiceError(f"{_shown(reply.url)} does not answer like the API: {error}.") from None


def _explanation(reply: httpx.Response) -> str:
    """The service's own message after a colon, if it gave one."""
    try:
        message = _decode(reply, _Failure).message
    except ServiceError:
        return ""
    return ": " + " ".join(message.split())[:300].rstrip(".")


def _number(reply: httpx.Response, header: str) -> int | None:
    value: str = reply.headers.get(header, "")
    return int(value) if value.isdecimal() else None


def _shown(url: httpx.URL) -> str:
    """The URL without the parts that can hold a secret."""
    return str(url.copy_with(username=None, password=None, query=None))
