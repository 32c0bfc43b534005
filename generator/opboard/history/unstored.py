"""Find the leftover reports in input that is judged without being stored."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from opboard.history.ci import describe_ci
from opboard.history.leftovers import SIGNED, Signatures, newest_start, signatures, with_leftovers
from opboard.history.parts import FORMAT, DamagedPart, Part
from opboard.history.runs import History
from opboard.history.stored_run import StoredRun
from opboard.read.reading import Reading
from opboard.records import RunInfo

# A run whose reports end closer to the input's than this may be a part of the input.
_ANOTHER_RUN = timedelta(minutes=10)


def with_leftover_reports(
    reading: Reading, inputs: Iterable[Reading], stored: Sequence[StoredRun], history: History
) -> Reading:
    """The reading, with a problem for each report that one of `inputs` or `stored` had first."""
    rows = {f"input-{number}": one for number, one in enumerate([reading, *inputs])}
    own, *others = (_as_run(name, one) for name, one in rows.items())
    ci = reading.facts.run if reading.facts.run.id else describe_ci(os.environ)[0]

    def is_earlier(run: StoredRun) -> bool:
        if ci.url and run.info.url.endswith(f"/{run.info.id}"):  # both have a CI run's address
            return run.info.id != ci.id
        is_own = ci.id and run.info.id == ci.id
        return not is_own and newest_start(own) - newest_start(run) >= _ANOTHER_RUN

    def signatures_of(part: Part) -> Signatures:
        with suppress(DamagedPart):
            given = rows.get(part.name)
            return signatures(given.results if given else history.results(part, SIGNED))
        return {}

    starts = own.starts - {None}
    earlier = [run for run in (*stored, *others) if run.starts & starts and is_earlier(run)]
    marked = with_leftovers([*earlier, own], signatures_of)
    problems = next(run.problems for run in marked if run.parts is own.parts)
    facts = reading.facts
    return Reading(replace(facts, problems=(*facts.problems, *problems)), reading.results)


def _as_run(name: str, reading: Reading) -> StoredRun:
    return StoredRun(RunInfo(time=datetime.now(UTC)), (Part(name, reading.facts, FORMAT),))
