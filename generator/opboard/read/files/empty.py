"""Decide which of the files that gave no results stand for a job or shard that left none."""

from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, splitext

from opboard.records import Problem, Source


def without_results(sources: Sequence[Source], silent: set[str]) -> Iterator[Problem]:
    """`silent` has the paths of the reports that tell of nothing at all."""
    told = [source.path for source in sources if source.path not in silent]
    stems, folders = set(map(_stem, told)), set(map(dirname, told))
    for source in sources:
        # PyTorch writes a report for each process, and Java's runners one for each class.
        is_one_of_many = source.retries or basename(source.path).startswith("TEST-")
        is_covered = _stem(source.path) in stems or (
            is_one_of_many and dirname(source.path) in folders
        )
        if not is_covered:
            yield Problem(code="no-results", source=source.path, origin=source.origin)


def lost_logs(sources: Sequence[Source], logs: Sequence[Problem]) -> Iterator[Problem]:
    """Of the problems that logs with no tests would be, those that are.

    An empty log is one unless a report has its name. Other text is one only in a folder with no
    report, under the name that a test log has in another folder.
    """
    stems = {_stem(source.path) for source in sources}
    folders = {dirname(source.path) for source in sources}
    names = {basename(source.path) for source in sources if source.format == "log"}
    for log in logs:
        is_alone = dirname(log.source) not in folders and basename(log.source) in names
        if _stem(log.source) not in stems and (log.code == "empty-file" or is_alone):
            yield log


def _stem(path: str) -> str:
    return splitext(path)[0]
