"""What is measured. Each input is made once, in the work folder, with its right answers."""

import csv
import json
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import HERE, execute, expect, say

REAL_NIGHTS = sorted((HERE.parent / "examples" / "pytorch").glob("night-*.tar.xz"))
# The sums of pytest's closing lines. Only the logs tell an xpass from a pass.
NIGHT_1 = {"passed": 20_289, "failed": 395, "skipped": 1_065, "xfailed": 241, "xpassed": 32}
NIGHT_1_XML = NIGHT_1 | {"passed": 20_321, "xpassed": 0}
STATUSES = ("passed", "failed", "error", "skipped", "xfailed", "xpassed")


@dataclass(frozen=True)
class Night:
    reports: Path

    @property
    def truth(self):
        return json.loads(self.reports.with_suffix(".truth.json").read_text())

    def check_counts(self, counts):
        truth = self.truth
        right = {"tests": truth["tests"], "flaky": truth["flaky"]}
        right |= {status: truth["counts"].get(status, 0) for status in STATUSES}
        expect(f"counts of {self.reports}", {key: counts[key] for key in right}, right)

    def check_site(self, site, runs=1):
        self.check_counts(json.loads((site / "api" / "index.json").read_bytes())["run"]["counts"])
        listed = json.loads((site / "api" / "runs.json").read_bytes())["runs"]
        expect("number of runs", len(listed), runs)
        if (ops := self.truth.get("ops")) is not None:
            with (site / "api" / "support.csv").open(encoding="utf-8-sig", newline="") as file:
                found = {row["op"] for row in csv.DictReader(file)} - {""}
            expect(f"number of ops of {self.reports}", len(found), ops)


@dataclass(frozen=True)
class Inputs:
    work: Path
    scale: float

    def scaled(self, number, least):
        return max(round(number * self.scale), least)

    @property
    def large(self):
        return self.scaled(270_000, 1_000)

    @property
    def huge(self):
        return 10 * self.large

    def synthetic(self, tests, night=1):
        return self._written(
            f"night-{night}-{tests}", "make_night.py", "--tests", tests, "--night", night
        )

    def shaped(self, shape):
        return self._written(f"{shape}-{self.huge}", "shapes.py", shape, self.huge)

    def real(self, *, logs):
        def make(folder):
            with tarfile.open(REAL_NIGHTS[0]) as archive:
                wanted = [file for file in archive if logs or file.name.endswith(".xml")]
                archive.extractall(folder, wanted, filter="data")
            (folder / "night-1").rename(folder / "reports")
            truth = {"tests": 22_022, "counts": NIGHT_1 if logs else NIGHT_1_XML, "flaky": 20}
            (folder / "reports.truth.json").write_text(json.dumps(truth))

        return Night(self.once("real-with-logs" if logs else "real-xml", make) / "reports")

    def flattened(self, night):
        """A night in the form that the peers need."""
        command = ["bash", HERE / "peers.sh", "flatten", night.reports, "reports"]
        name = f"flat-{night.reports.parent.name}"
        return self.once(name, lambda folder: execute(command, folder)) / "reports"

    def once(self, name, make):
        """The folder of that name, which `make` fills if it is not there yet."""
        folder = self.work / name
        if not folder.exists():
            say(f"Making {folder}")
            # Renamed when whole, so that an interrupted run leaves nothing half made.
            with tempfile.TemporaryDirectory(prefix="draft-", dir=self.work) as drafts:
                draft = Path(drafts, name)
                draft.mkdir()
                make(draft)
                draft.rename(folder)
        return folder

    def _written(self, name, script, *arguments):
        command = [sys.executable, HERE / script, "reports", *arguments]
        return Night(self.once(name, lambda folder: execute(command, folder)) / "reports")
