"""Whatever befalls a history, neither the site nor the gate is green while the truth is red."""

import shutil
import tempfile
from contextlib import ExitStack, chdir
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from opboard.history import History
from support.commands import command
from support.nights import case
from support.stories import EAGER, NIGHTLY, QUICK, alter, board, cut, in_ci, status, store, write

SHARDS = ("eager/shard-1", "eager/shard-2", "inductor/shard-1", "inductor/shard-2")
some_shards = st.sets(st.sampled_from(SHARDS), min_size=1) | st.just(frozenset(SHARDS))
some_run = st.runner().flatmap(lambda nights: st.sampled_from(nights.stored()))


def reports(shards, error=""):
    """No two shards share a test, or one backend could pass for the other under a new name."""
    results = [error or "pass", "pass", "pass"]
    return {
        shard: [case(f"test_{SHARDS.index(shard)}_{n}", result) for n, result in enumerate(results)]
        for shard in shards
    }


class Nights(RuleBasedStateMachine):
    """The truth: the newest night passed, and ran afresh each shard that any night has run."""

    def __init__(self):
        super().__init__()
        self.exits = ExitStack()
        self.exits.enter_context(chdir(self.exits.enter_context(tempfile.TemporaryDirectory())))
        self.ran, self.failed, self.held_back = {}, set(), []
        self.today, self.damaged = 0, set()

    def teardown(self):
        self.exits.close()

    def stored(self):
        return [run.info.id for run in History("history").runs() if run.info.id[1:].isdigit()]

    def ingest(self, folder, number, shards):
        with in_ci(f"n{number}", NIGHTLY):
            command("ingest", folder)
        self.ran[number] = set(shards)

    def run_tests(self, shards, *, fails=False, clean=True):
        self.today += 1
        self.failed |= {self.today} if fails else set()
        # An error that is new each night is never a flake.
        error = f"Kind{'x' * self.today}Error: wrong" if fails else ""
        return write(self.today, reports(shards, error), "work", clean=clean)

    @initialize(shards=some_shards)
    def first_night(self, shards):
        self.night(shards, fails=False, clean=True)

    @rule(shards=some_shards, fails=st.booleans(), clean=st.booleans())
    def night(self, shards, fails, clean):
        self.ingest(self.run_tests(shards, fails=fails, clean=clean), self.today, shards)
        self.check()

    @precondition(lambda _: Path("work").exists())
    @rule()
    def tests_never_start(self):
        self.today += 1
        self.ingest("work", self.today, ())
        self.check()

    @rule(shards=some_shards)
    def night_that_is_ingested_late(self, shards):
        self.held_back.append((shutil.move(self.run_tests(shards), f"late-{self.today}"), shards))

    @precondition(lambda self: self.held_back)
    @rule()
    def late_ingest(self):
        folder, shards = self.held_back.pop(0)
        self.ingest(folder, int(folder.removeprefix("late-")), shards)
        self.check()

    @rule()
    def commit(self):
        self.today += 1
        store(self.today + 0.5, {"eager": EAGER["eager"][:1]}, workflow=QUICK)
        self.check()

    @rule()
    def newest_id_is_used_again(self):
        newest = max(self.ran)
        if self.ran[newest] and f"n{newest}" not in self.damaged:
            self.today += 1
            again = write(self.today, reports(self.ran[newest]), "again")
            assert status("ingest", again, "--run", f"n{newest}") == 2

    @rule(run_id=some_run, damage=st.sampled_from([cut, alter]))
    def damage(self, run_id, damage):
        damage(run_id)
        self.damaged.add(run_id)
        self.check()

    @rule(keep=st.integers(1, 2), with_cache=st.booleans())
    def prune(self, keep, with_cache):
        if not with_cache:
            shutil.rmtree("history/cache", ignore_errors=True)
        command("history", "prune", "--keep", keep, "--yes")
        self.check()

    def check(self):
        newest = max(self.ran)
        is_green = newest not in self.failed and self.ran[newest] == set().union(*self.ran.values())
        if not (is_green and self.ran[newest]):
            latest = board().latest
            assert latest.counts.failing or not latest.complete
            assert status("gate", f"n{newest}") == 1


TestNights = Nights.TestCase
TestNights.settings = settings(max_examples=6, stateful_step_count=10)
