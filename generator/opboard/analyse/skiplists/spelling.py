"""Write a test's id as a list already writes the others."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from opboard.analyse.known.matching import match
from opboard.analyse.node_ids import locate, node_id, node_ids, plain_id
from opboard.analyse.skiplists.exporting import ID, starts_another
from opboard.analyse.skiplists.importing import IdLine, entry_of
from opboard.read.formats.listed_ids import ListedId, parse_id


@dataclass(frozen=True)
class Spelling:
    """How a list writes its ids."""

    model: ListedId  # a line to imitate
    added: str = ""  # the folders that the list's paths have in front of the run's
    dropped: str = ""  # or the other way round

    def line_for(self, test: Mapping[str, Any]) -> str:
        """The test's line in this spelling."""
        model, (file, classes) = self.model, locate(test)
        if model.file:
            text = self.added + node_id(test).removeprefix(self.dropped) if file else plain_id(test)
        elif model.classname and classes:
            module = model.classname.rpartition(".")[0]
            owner = ".".join(filter(None, [module, *classes]))
            parts = {
                model.classname: owner if module in {"", "__main__"} else test["classname"],
                model.name: test["name"],
            }
            either = "|".join(map(re.escape, sorted(parts, key=len, reverse=True)))
            text = re.sub(either, lambda found: parts[found[0]], model.text)
        else:
            text = test["name"]
        return model.before + text + model.after


def spelling_of(lines: Sequence[IdLine], tests: pl.DataFrame) -> Spelling:
    """The commonest spelling among the lines, or pytest's node ids if there are none."""
    ids = [line.id for line in lines]
    ids = [listed for listed in ids if listed.name] or ids or [ListedId("", file=".")]
    ((usual, _),) = Counter(map(_form, ids)).most_common(1)
    places = tests.select("suite", "classname", "file", name=pl.lit("_")).unique()
    files = sorted({locate(place)[0] for place in places.iter_rows(named=True)} - {""})
    roots = Counter(
        (typed.removesuffix(file), "") if typed.endswith(file) else ("", file.removesuffix(typed))
        for typed in sorted({line.id.file for line in lines} - {""})
        for file in ([typed] if typed in files else files)
        if f"/{typed}".endswith(f"/{file}") or file.endswith(f"/{typed}")
    )
    model = next(listed for listed in reversed(ids) if _form(listed) == usual)
    return Spelling(model, *max(roots, key=roots.__getitem__, default=("", "")))


def with_lines(wanted: pl.DataFrame, spared: pl.DataFrame, spelling: Spelling) -> pl.DataFrame:
    """The tests with a `line` each, or null if it would miss the test or take a `spared` one."""
    rows = wanted.select(*ID, "file").iter_rows(named=True)
    texts = list(map(spelling.line_for, rows))
    read_back = [
        IdLine(row, listed, "")
        for row, text in enumerate(texts)
        if text.isprintable() and (listed := parse_id(text))
    ]
    entries = list(map(entry_of, read_back))
    hits = match(entries, wanted).iter_rows()
    exact = {row for entry, row in hits if read_back[entry].position == row}
    exact -= {read_back[entry].position for entry in match(entries, spared)["entry"]}
    if "--deselect" in spelling.model.before:
        exact -= set(starts_another(node_ids(wanted), node_ids(spared)).arg_true())
    lines = [text if row in exact else None for row, text in enumerate(texts)]
    return wanted.with_columns(line=pl.Series(lines, dtype=pl.String))


def _form(listed: ListedId) -> tuple[bool, bool, bool]:
    return bool(listed.file), bool(listed.file or listed.classname), bool(listed.before)
