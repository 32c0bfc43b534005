"""Trends as points on a plot. The templates draw them as SVG."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from opboard.analyse.model import Counts, RunSummary
from opboard.render.text.phrases import percent
from opboard.render.text.wording import duration

TREND_RUNS = 90


@dataclass(frozen=True)
class Value:
    number: float
    label: str


@dataclass(frozen=True)
class Point:
    run: RunSummary
    x: float  # from 0 to 100
    y: float | None  # from 0 at the top to 100; None where the run gives no value
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    points: list[Point]
    high: str
    low: str

    @property
    def path(self) -> str:
        """The line, broken where a value is absent."""
        steps, joined = [], False
        for point in self.points:
            if point.y is not None:
                steps.append(f"L{point.x} {point.y}" if joined else f"M{point.x} {point.y}h0")
            joined = point.y is not None
        return "".join(steps)


@dataclass(frozen=True)
class Trend:
    """One subject's counts in the recent runs; None where a run has no test of it."""

    runs: Sequence[RunSummary]
    counts: list[Counts | None]

    @property
    def newest_first(self) -> list[tuple[RunSummary, Counts | None]]:
        return [*zip(self.runs, self.counts, strict=True)][::-1]

    @property
    def rate(self) -> Chart:
        values = [
            Value(counts.passing / counts.decided, percent(counts.passing, counts.decided))
            if counts and counts.decided and run.has_rate
            else None
            for run, counts in zip(self.runs, self.counts, strict=True)
        ]
        return chart("Pass rate", self.runs, values)

    @property
    def main_charts(self) -> list[Chart]:
        return [
            self.rate,
            self.of("Failing", lambda counts: counts.failing),
            self.of("Skipped or expected to fail", lambda counts: counts.skipped + counts.xfailed),
        ]

    @property
    def more_charts(self) -> list[Chart]:
        times = [Value(c.seconds, duration(c.seconds)) if c else None for c in self.counts]
        return [
            self.of("Passed", lambda counts: counts.passed),
            self.of("Passed on a retry", lambda counts: counts.flaky),
            chart("Time in tests", self.runs, times),
        ]

    @property
    def of_tests(self) -> Chart:
        return self.of("Tests reported", lambda counts: counts.tests)

    def of(self, title: str, number: Callable[[Counts], int]) -> Chart:
        return count_chart(title, self.runs, [number(c) if c else None for c in self.counts])


def trend(runs: Sequence[RunSummary], counts: Sequence[Counts | None]) -> Trend:
    recent = [found if found and found.tests else None for found in counts[-TREND_RUNS:]]
    return Trend(runs[-TREND_RUNS:], recent)


def supported_chart(runs: Sequence[RunSummary], backend: str | None = None) -> Chart:
    recent = runs[-TREND_RUNS:]
    numbers = [
        run.supported.get(backend) if backend else sum(run.supported.values()) for run in recent
    ]
    known = [n if run.counts.tests else None for run, n in zip(recent, numbers, strict=True)]
    return count_chart("Supported pairs", recent, known)


def failures_chart(
    runs: Sequence[RunSummary], failed: Sequence[int], not_run: Sequence[int]
) -> Chart:
    """A cause's failures. Where its tests merely did not run, the line has a gap."""

    def value(run: RunSummary, number: int, idle: int) -> Value | None:
        if not number and (idle or not run.counts.tests):
            return None
        return Value(number, f"{number:,}")

    recent = slice(-TREND_RUNS, None)
    values = list(map(value, runs[recent], failed[recent], not_run[recent]))
    return chart("Failures", runs[recent], values, absent="did not run")


def count_chart(title: str, runs: Sequence[RunSummary], numbers: Sequence[int | None]) -> Chart:
    return chart(title, runs, [None if n is None else Value(n, f"{n:,}") for n in numbers])


def chart(
    title: str,
    runs: Sequence[RunSummary],
    values: Sequence[Value | None],
    floor: Value | None = None,
    absent: str = "no value",
) -> Chart:
    """A chart whose axis spans the values, and the `floor` if there is one."""
    known = sorted((value for value in (floor, *values) if value), key=lambda value: value.number)
    low, high = (known[0], known[-1]) if known else (Value(0, ""), Value(0, ""))
    span = high.number - low.number

    def height(value: Value) -> float:
        return round(100 * (high.number - value.number) / span, 1) if span else 50

    points = [
        Point(
            run,
            x=round(100 * index / (len(runs) - 1), 1) if len(runs) > 1 else 50,
            y=height(value) if value else None,
            label=value.label if value else absent,
        )
        for index, (run, value) in enumerate(zip(runs, values, strict=True))
    ]
    return Chart(title, points, high.label, low.label if span else "")
