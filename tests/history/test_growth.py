"""What the history stores can grow, and its cache follows the settings and the code."""

import subprocess
import sys
from pathlib import Path

import polars as pl
from msgspec.structs import replace

import opboard
from opboard import columns
from opboard.history import History, parts
from opboard.load.board import load_board
from opboard.load.stored.cache import code_files
from opboard.read.reading import Reading
from opboard.settings import Settings
from opboard.settings.schema import CauseRule
from support.commands import command
from support.stored import reading
from support.stories import board, broken, store


def test_a_column_that_an_older_part_lacks_gets_its_default(monkeypatch):
    history = History("history")
    with monkeypatch.context() as patch:
        older = {k: v for k, v in columns.RESULTS.items() if k not in {"attempts", "line"}}
        patch.setattr(parts, "RESULTS", pl.Schema(older))
        history.add(reading())
    assert board().latest.tests.select("attempts", "line").rows() == [(1, None)] * 2


def test_every_column_of_a_run_is_described():
    store(0, {"eager": broken()})
    assert set(board().latest.tests.columns) == {
        *columns.STORED,
        *columns.ASSEMBLED,
        *columns.ANALYSED,
    }


def test_a_source_format_of_a_later_release_is_read():
    one = reading()
    sources = tuple(replace(source, format="not-yet-invented") for source in one.facts.sources)
    History("history").add(Reading(replace(one.facts, sources=sources), one.results))
    assert "Damaged" not in command("history", "list").stdout
    assert board().latest.counts.tests == 2


def test_other_settings_do_not_use_the_cache():
    for number in range(2):
        store(number, {"eager": broken()})
    board()
    changed = load_board("history", Settings(causes=(CauseRule(match="close", title="Mine"),)))
    assert [cause.title for cause in changed.causes.values()] == ["Mine"]


def test_the_cache_key_covers_all_code_that_loading_imports():
    script = (
        "import sys, opboard.load.board\n"
        "for name, module in sys.modules.items():\n"
        "    if name.startswith('opboard'): print(module.__file__)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert set(map(Path, imported)) - set(code_files(Path(opboard.__file__).parent)) == set()
