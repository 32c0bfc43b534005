from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from support.commands import command
from support.nights import case, name_of, write_report
from support.services import chat_fixture, github_fixture  # noqa: F401

OPS = ("abs", "add", "cos", "exp", "log", "mul", "neg", "sin")


class Nights:
    """Stores runs of two shards, each a minute after the last, the first an hour ago."""

    def __init__(self):
        self.count, self.start = 0, datetime.now(UTC) - timedelta(hours=1)

    def store(self, lost=False, **results):
        """`results` are by op, as `case` takes them. The second shard can be `lost`."""
        self.count += 1
        folder, time = Path(f"night-{self.count}"), self.start + timedelta(minutes=self.count)
        for shard, ops in enumerate([OPS[:4], OPS[4:]][: 1 if lost else 2], 1):
            cases = [case(name_of(op, "float32"), results.get(op, "pass")) for op in ops]
            write_report(folder / f"eager/shard-{shard}-of-2.xml", cases)
        flags = (
            "--run",
            f"n{self.count}",
            "--commit",
            f"c{self.count}",
            "--time",
            time.isoformat(),
        )
        command("ingest", folder, *flags)


@pytest.fixture
def nights(tmp_path, monkeypatch, github, chat):
    monkeypatch.chdir(tmp_path)
    for name, value in (github.env | chat.env).items():
        monkeypatch.setenv(name, value)
    return Nights()
