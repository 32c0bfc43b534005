"""Leave out a step of `opboard build` if nothing has changed since it was last done.

Nothing here may import polars or MkDocs, which takes longer than all the checks.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Concatenate, ParamSpec

import msgspec
from msgspec.structs import replace

import opboard
from opboard.records import CACHE_FOLDER
from opboard.watched import Watched, watch_below, watching

P = ParamSpec("P")

_PACKAGE = Path(opboard.__file__).parent
# Shells set the first three, and a build the last.
_IGNORED_VARIABLES = {"_", "OLDPWD", "SHLVL", "NO_MKDOCS_2_WARNING"}


class Outcome(msgspec.Struct, frozen=True):
    """What a step has to say."""

    run_id: str  # the run that it stored, or that the site opens with
    text: str
    warnings: list[str] = []
    text_if_repeated: str = ""  # if that differs


class _Done(msgspec.Struct):
    circumstances: bytes
    watched: Watched
    outcome: Outcome


class Steps:
    """Runs steps on one history, and keeps in its cache what each depended on."""

    def __init__(self, history_location: str) -> None:
        self._location = history_location
        self._cache = Path(os.path.expanduser(history_location), CACHE_FOLDER)  # noqa: PTH111
        self._surroundings = _surroundings()  # now, as importing polars sets variables

    def unless_done(
        self, step: Callable[Concatenate[str, P], Outcome], *args: P.args, **kwargs: P.kwargs
    ) -> Outcome:
        """The outcome of the step, which runs unless all that it depended on is unchanged."""
        file = self._cache / f"last-{step.__name__}.msgpack"
        circumstances = _digest(ascii((self._surroundings, self._location, args, kwargs)).encode())
        done = _read(file)
        if done and done.circumstances == circumstances and done.watched.is_unchanged():
            return done.outcome
        with watching() as watched:
            for path in _PACKAGE.iterdir():  # one by one, as site_templates may be a link
                if path.name != "__pycache__":
                    watch_below(path)
            outcome = step(self._location, *args, **kwargs)
        if watched.is_complete:
            repeated = replace(outcome, text=outcome.text_if_repeated or outcome.text)
            _write(file, _Done(circumstances, watched, repeated))
        return outcome


def _surroundings() -> object:
    """All but files and arguments that a step can depend on. The date expires known failures."""
    variables = sorted(item for item in os.environ.items() if item[0] not in _IGNORED_VARIABLES)
    installed = (path for folder in sys.path for path in sorted(Path(folder).glob("*.*-info")))
    libraries = [(path, path.lstat().st_mtime_ns) for path in installed]
    return Path.cwd(), datetime.now(UTC).date(), variables, _PACKAGE, sys.version, libraries


def _read(file: Path) -> _Done | None:
    """None if the file is absent, damaged or of another release."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        digest, _, data = file.read_bytes().partition(b"\n")
        if digest == _digest(data):
            return msgspec.msgpack.decode(data, type=_Done)
    return None


def _write(file: Path, done: _Done) -> None:
    with suppress(OSError, UnicodeError):
        data = msgspec.msgpack.encode(done)
        file.write_bytes(_digest(data) + b"\n" + data)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
