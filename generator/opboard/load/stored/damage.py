"""Which runs cannot be judged because an earlier one is damaged.

A damaged part may be the only evidence of tests that have since been lost. It stops mattering once
a later run has a whole part with the same suites and no fewer tests, which the files' names show.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from opboard.analyse.model import Run
from opboard.analyse.timeline.compare import judged
from opboard.analyse.timeline.flakiness import RECENT_RUNS
from opboard.analyse.timeline.letters import FLAKES
from opboard.analyse.timeline.record import Timeline
from opboard.history import StoredRun
from opboard.history.layout import parse_part_name
from opboard.records import Problem


def with_earlier_damage(runs: Sequence[StoredRun]) -> list[StoredRun]:
    """The runs of one series, each with a problem for every damaged part that it depends on."""
    return [
        replace(run, problems=(*run.problems, *problems)) if problems else run
        for run, problems in zip(runs, _damage_before_each(runs), strict=False)
    ]


def damage_after(runs: Sequence[StoredRun]) -> tuple[Problem, ...]:
    """The problems that the next run of the series has from the damage in `runs`."""
    *_, last = _damage_before_each(runs)
    return last


def with_damage_behind_flakes(run: Run, timeline: Timeline, earlier: Sequence[StoredRun]) -> Run:
    """The run with a problem for each recent damaged part, if it has flakes.

    That part may have shown them to be breaks.
    """
    recent = earlier[-RECENT_RUNS:]
    damage = [_depending_on(one.info.id, name) for one in recent for name in one.damaged]
    if not damage or not judged(run, timeline).tests["letter"].is_in([*FLAKES]).any():
        return run
    return replace(run, problems=tuple(dict.fromkeys((*run.problems, *damage))))


def damage_of(base: Run) -> list[Problem]:
    """The problems that a run has from being compared with `base`, if that is damaged."""
    damaged = (p for p in base.problems if p.code == "damaged-history")
    return [_depending_on(problem.subject, problem.source) for problem in damaged]


def _depending_on(run_id: str, part: str) -> Problem:
    return Problem(code="damaged-history", reason="earlier", source=part, subject=run_id)


def _damage_before_each(runs: Sequence[StoredRun]) -> Iterator[tuple[Problem, ...]]:
    """The problems from earlier damage for each run, and for one more after the last."""
    problems: tuple[Problem, ...] = ()
    yield problems
    for run in runs:
        problems = (
            *(problem for problem in problems if not _makes_up_for(run, problem.source)),
            *(_depending_on(run.info.id, name) for name in run.damaged),
        )
        yield problems


def _makes_up_for(run: StoredRun, damaged: str) -> bool:
    """Whether the run has a whole part with the tests of the damaged one."""
    old, names = parse_part_name(damaged), (parse_part_name(part.name) for part in run.parts)
    return any(old and name and name.has_the_tests_of(old) for name in names)
