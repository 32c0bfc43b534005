"""PyTorch's `test-reports/<variant>/<module>/<file>` folders, where reruns go to later files."""

import re
from typing import NamedTuple

from opboard.read.report import Case

_PLACE = re.compile(
    r"/(?:python-pytest|python-unittest|(?P<dist>dist-(?:gloo|nccl|mpi|ucc|xccl|test)[^/]*))"
    r"/[^/]+/[^/]+$"
    # Other projects have a test-reports folder too, so another variant needs PyTorch's file names.
    r"|/test-reports/(?P<other>[^/]+)/(?P<module>[^/]+)/(?P=module)-[0-9a-f]{16}\.xml$"
)


class TreePlace(NamedTuple):
    config: str  # empty for the plain run
    module: str

    def align(self, cases: list[Case]) -> None:
        """Give a test one suite, whether or not PyTorch got to rewrite its report."""
        for case in cases:
            if case.suite == f"test.{self.module}":
                case.suite = self.module
                case.classname = case.classname.removeprefix("test.")
            elif case.suite in {"", "__main__", case.classname}:
                case.suite = self.module


def place_in_tree(location: str) -> TreePlace | None:
    found = _PLACE.search(location)
    if not found:
        return None
    config = found["dist"] or found["other"] or ""
    return TreePlace("" if config.startswith("python-") else config, location.split("/")[-2])
