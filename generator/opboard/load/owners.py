"""Give tests their owners, from the settings, CODEOWNERS and PyTorch's `# Owner(s):` headers.

The cache holds no owners, so an edit to any of these shows at once.
"""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

import msgspec
import polars as pl
from codeowners import CodeOwners

from opboard.analyse.model import Board
from opboard.analyse.node_ids import locate
from opboard.analyse.owners import owned_comparison, owned_findings, owners_by_rules, owners_in
from opboard.analyse.tables import beside
from opboard.columns import NAMES
from opboard.settings import Settings
from opboard.watched import watch

# GitHub's order, and then GitLab's own place.
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_HEADER = re.compile(r"^# *Owner\(s\): *\[(.*)\]", re.MULTILINE)
_HEADER_LENGTH = 4096
_PLACE = ("suite", "classname", "file")


class Owners:
    """Finds the owners of tests, reading each source file's header at most once."""

    def __init__(self, settings: Settings) -> None:
        self._rules = settings.owners
        sources = watch(Path(settings.sources)).resolve()
        self._root = _top_of(sources)
        # A report names a file from wherever the tests were started.
        self._folders = [
            folder
            for top in dict.fromkeys((sources, self._root))
            for folder in (top, top / "test", top / "tests")
        ]
        self._codeowners = _load_codeowners(self._root)
        self._by_file: dict[str, list[str]] = {}

    def added_to(self, tests: pl.DataFrame) -> pl.DataFrame:
        """Any table of tests, with `owners`. Rules about a cause need the columns of a result."""
        owners = pl.lit(self._by_files(tests))
        if self._rules:
            ruled = beside(tests.select("key"), owners_by_rules(tests, self._rules))["owners"]
            owners = pl.coalesce(ruled, owners)
        return tests.with_columns(owners=owners)

    def stated_for(self, tests: pl.DataFrame) -> object:
        """All that decides the owners of these tests, for the name of a cache."""
        self._by_files(tests)
        return self._rules, {file: names for file, names in self._by_file.items() if names}

    def _by_files(self, tests: pl.DataFrame) -> pl.Series:
        places = tests.select(*_PLACE, "name").unique(_PLACE, maintain_order=True)
        names = [self._of_file(locate(test)[0]) for test in places.iter_rows(named=True)]
        if not any(names):
            return pl.repeat([], tests.height, dtype=NAMES, eager=True)
        places = places.with_columns(owners=pl.Series(names, dtype=NAMES))
        joined = tests.select(_PLACE).join(places, _PLACE, nulls_equal=True, maintain_order="left")
        return joined["owners"]

    def _of_file(self, file: str) -> list[str]:
        if file not in self._by_file:
            source = self._find(file)
            path = source.relative_to(self._root).as_posix() if source else file.removeprefix("./")
            listed = [name for _, name in self._codeowners.of(path)]
            self._by_file[file] = [*dict.fromkeys(listed + (_header(source) if source else []))]
        return self._by_file[file]

    def _find(self, file: str) -> Path | None:
        """The file in the repository. A path from another machine is tried by each of its ends."""
        parts = PurePosixPath(file).parts
        is_foreign = re.match(r"/|\w:/|\.\./", file)
        for start in range(len(parts) if is_foreign else 1):
            for folder in self._folders:
                with suppress(OSError, ValueError):  # a report can name what no path can be
                    path = watch(folder.joinpath(*parts[start:]))
                    if path.is_file() and path.resolve().is_relative_to(self._root):
                        return path.resolve()
        return None


def owned_board(board: Board, owners: Owners) -> Board:
    """The board with owners in its timeline and its latest run."""
    latest = replace(board.latest, tests=owners.added_to(board.latest.tests))
    absent = owners.added_to(board.timeline.filter(pl.col("age") > 0))
    timeline = beside(board.timeline, owners_in(latest.tests, absent))
    comparison = board.comparison and replace(board.comparison, head=latest)
    findings = owned_findings(board.findings, timeline)
    return replace(
        board,
        runs=(*board.runs[:-1], msgspec.structs.replace(board.runs[-1], findings=findings)),
        latest=latest,
        comparison=comparison and owned_comparison(comparison, absent),
        findings=findings,
        timeline=timeline,
    )


def _top_of(folder: Path) -> Path:
    """The top of the repository: the folder with `.git` or with a CODEOWNERS file."""
    folders = (folder, *folder.parents)
    top = next((one for one in folders if watch(one / ".git").exists()), folder)
    inside = reversed(folders[: folders.index(top) + 1])
    return next((one for one in inside if _codeowners_in(one)), top)


def _codeowners_in(folder: Path) -> Path | None:
    return next((folder / name for name in _CODEOWNERS if watch(folder / name).is_file()), None)


def _load_codeowners(root: Path) -> CodeOwners:
    file = _codeowners_in(root)
    text = file.read_text("utf-8-sig", "replace") if file else ""
    # The library would take a name in a line's closing comment for an owner.
    lines = re.sub(r"[ \t]#.*", "", text).splitlines()
    return CodeOwners("\n".join(filter(_is_valid, lines)))


def _is_valid(line: str) -> bool:
    """Whether the library reads this line of CODEOWNERS. GitHub skips a bad one too."""
    try:
        CodeOwners(line)
    except (ValueError, re.error):
        return False
    return True


def _header(source: Path) -> list[str]:
    with source.open(encoding="utf-8-sig", errors="replace") as file:
        header = _HEADER.search(file.read(_HEADER_LENGTH))
    return re.findall(r"""["']([^"']+)["']""", header[1]) if header else []
