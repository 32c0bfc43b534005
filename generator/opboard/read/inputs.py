"""Put one reading together from all the files of all the inputs."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

import polars as pl
from msgspec.structs import replace

from opboard.errors import InputError
from opboard.progress import Progress
from opboard.read.files import bazel_tree, passed_over
from opboard.read.files.file import File, FileError, without_packing
from opboard.read.files.manifest import load_manifest, overlay
from opboard.read.files.walk import STDIN, Input
from opboard.read.formats import environment, xdist
from opboard.read.parsing import Found, Inputs, Outcome, Parsed, Parsing, public_path
from opboard.read.reading import Reading
from opboard.read.report import Report
from opboard.read.rows.cleaning import clean_facts
from opboard.read.rows.secrets import mask, mask_name
from opboard.read.rows.table import Table
from opboard.read.values import printable
from opboard.records import MANIFEST_NAME, Facts, Manifest, Origin, Problem, RunInfo, Source

_FORMATS = "JUnit XML, CTRF JSON, pytest's report log or a test runner's console log"


def read_all(given: Inputs, flags: Origin, progress: Progress) -> Reading:
    """The reading of all the inputs. `flags` is what the command line declared about them."""
    parsing = given if isinstance(given, Parsing) else Parsing(given)
    inputs = parsing.inputs
    reader = _Reader(flags)
    manifests = {item.given: reader.open(item) for item in inputs}
    if len(ids := {manifest.run.id for manifest in manifests.values() if manifest}) > 1:
        raise InputError(f"The inputs are different runs ({', '.join(sorted(ids))}); give one.")
    # An archive counts as one, as its files are known only when it has been read.
    members = groupby(parsing.files(), lambda pair: (pair[0].given, pair[0].member))
    total = sum(len(item.members) or 1 for item in inputs)
    for (name, member), files in progress(members, "Reading", total):
        manifest = manifests[name]
        declared = manifest and manifest.origins.get(member.partition("/")[0])
        origin = _masked(overlay(declared or Origin(), flags))
        for found, outcome in files:
            reader.read(found, outcome, origin)
    results = reader.results()
    reader.check_use(inputs)
    facts = reader.facts(results)
    if results.is_empty() and not facts.problems:
        problem = Problem(code="no-results", reason="input", source=printable(inputs[0].label))
        facts = replace(facts, problems=(problem,))
    return Reading(clean_facts(facts), results)


class _Reader:
    def __init__(self, flags: Origin) -> None:
        self._table = Table()
        self._flags = flags
        self._sources: list[Source] = []
        self._reports: list[Report] = []  # without their cases
        self._manifests: list[Manifest] = []
        self._problems: list[Problem] = []
        self._environments: list[tuple[str, dict[str, str]]] = []  # each with its folder
        self._empty: set[str] = set()  # the paths of reports that hold nothing
        self._testless_logs: list[Problem] = []  # which are problems depends on the other files
        self._unread: list[tuple[Problem, list[str]]] = []  # likewise; each with its failures
        self._guesses: list[tuple[str, Callable[[], None]]] = []  # an input, and how to add it
        self._used: set[str] = set()  # the inputs that gave anything

    def open(self, item: Input) -> Manifest | None:
        manifest = load_manifest(item.path) if item.is_folder else None
        below = [member.partition("/") for member in item.members]
        if manifest:
            self._manifests.append(manifest)
            self._used.add(item.given)
            self._problems += [
                replace(p, origin=_masked(overlay(p.origin, self._flags)))
                for p in manifest.problems
            ]
        elif runs := [top for top, _, rest in below if rest == MANIFEST_NAME]:
            if all(top in runs for top, _, _ in below):
                folder = printable(f"{item.given.rstrip('/')}/{runs[-1]}")
                raise InputError(f"The input holds collected runs; give one, such as {folder}.")
            # It may be an artifact's own, so it is not believed; but it may tell of lost jobs.
            error, origin = FileError("nested-run"), _masked(self._flags)
            self._problems += [
                _problem(error, public_path(f"{item.label}/{r}"), origin) for r in runs
            ]
        return manifest

    def read(self, found: Found, outcome: Outcome, origin: Origin) -> None:
        file, path, source = found.file, found.path, found.source
        if found.tree:
            origin = overlay(Origin(config=found.tree.config), origin)
        if file.error:
            # Each layer of a cut archive reports the same cut.
            last = self._problems[-1].source if self._problems else ""
            if without_packing(last) != without_packing(path):
                self._problems.append(_problem(file.error, path, origin))
        elif found.is_environment:
            folder = path[: -len(environment.FILE_NAME)]
            self._environments.append((folder, environment.read_environment(file.text)))
        elif found.is_empty_log:
            self._testless_logs.append(_problem(FileError("empty-file"), path, origin))
        elif isinstance(outcome, FileError):
            self._problems.append(_problem(outcome, source, origin))
        elif outcome and not outcome.report.is_guess:
            self._add(
                outcome, source, origin, retries=bool(found.tree) and outcome.format == "junit"
            )
        elif source:
            if outcome:
                self._guesses.append((found.given, partial(self._add, outcome, source, origin)))
            self._pass_over(file, source, origin)
            return
        self._used.add(found.given)

    def _pass_over(self, file: File, source: str, origin: Origin) -> None:
        nothing = FileError("no-results", "other-logs")
        self._testless_logs.append(_problem(nothing, source, origin))
        self._look_for_failures(file.text, source, origin)

    def _look_for_failures(self, text: str, source: str, origin: Origin) -> None:
        if failures := passed_over.failures_in(source, text):
            self._unread.append((_problem(FileError("unread-failures"), source, origin), failures))

    def _add(self, parsed: Parsed, path: str, origin: Origin, *, retries: bool = False) -> None:
        kind, report, cases = parsed
        if not (cases or report.problems or report.jobs or report.totals):
            self._empty.add(path)
        self._look_for_failures(report.unread, path, origin)
        report.unread = ""
        self._table.add(path, cases)
        self._reports.append(report)
        self._problems += [replace(p, origin=overlay(p.origin, origin)) for p in report.problems]
        self._sources.append(
            Source(path=path, format=kind, started=report.started, retries=retries, origin=origin)
        )

    def results(self) -> pl.DataFrame:
        """The rows of all files, once every file has been read."""
        for given, add in [] if self._sources else self._guesses:
            add()
            self._used.add(given)
        rows = self._table.results([s.path for s in self._sources if s.format == "log"])
        return bazel_tree.join_targets(rows, {source.path for source in self._sources})

    def check_use(self, inputs: list[Input]) -> None:
        """Refuse input with nothing to read. Beside a report, any other file is passed over."""
        unused = [item for item in inputs if item.given not in self._used]
        if len(unused) == len(inputs) == 1:
            (item,) = unused
            name = "Standard input" if item.given == STDIN else printable(item.given)
            if item.is_folder and not item.members:
                raise InputError(f"{name} is an empty folder.")
            raise InputError(f"{name} holds no test report ({_FORMATS}).")
        if not self._sources and not any(m.problems or m.jobs for m in self._manifests):
            problems = [*self._problems, *passed_over.lost_logs([], self._testless_logs)]
            if problems:
                raise InputError("No test report could be read.", problems[0])
            raise InputError(f"No test report could be read. There is no {_FORMATS}.")
        for item in unused:
            # Whoever names one of these expects results from it.
            if item.given == STDIN or (item.is_folder and not item.members):
                error, path = FileError("no-results"), public_path(item.label)
                self._problems.append(_problem(error, path, _masked(self._flags)))

    def facts(self, results: pl.DataFrame) -> Facts:
        reports, manifests = self._reports, self._manifests
        settings = environment.join_environments(report.environment for report in reports)
        settings |= environment.join_environments(values for _, values in self._environments)
        stated = [report.environment for report in reports]
        every = environment.with_environments(self._sources, stated, self._environments)
        is_retried = partial(bazel_tree.is_retried, sources={s.path for s in self._sources})
        sources = [source for source in every if not is_retried(source.path)]
        problems = [p for p in self._all_problems(sources, results) if not is_retried(p.source)]
        totals = [t for report in reports for t in report.totals if not is_retried(t.source)]
        run = manifests[0].run if manifests else RunInfo()
        return Facts(
            run=replace(
                run,
                time=run.time or min((r.started for r in reports if r.started), default=None),
                commit=run.commit or _agreed([r.commit for r in reports], settings.get("commit")),
                branch=run.branch or _agreed([r.branch for r in reports], settings.get("branch")),
            ),
            sources=tuple(sorted(sources, key=lambda source: source.path)),
            problems=tuple(sorted(problems, key=lambda problem: problem.source)),
            jobs=(
                *(job for manifest in manifests for job in manifest.jobs),
                *(job for report in reports for job in report.jobs),
            ),
            totals=tuple(totals),
            environment=settings,
        )

    def _all_problems(self, sources: list[Source], results: pl.DataFrame) -> list[Problem]:
        """The problems of single files, and those that only the files together show."""
        explained = set(xdist.retried_crashes(self._problems, results))
        problems = [
            *(problem for problem in self._problems if problem not in explained),
            *passed_over.empty_reports(sources, self._empty),
            *passed_over.lost_logs(sources, self._testless_logs),
            *passed_over.unread_failures(self._unread, results),
        ]
        return list(dict.fromkeys(problems))


def _masked(origin: Origin) -> Origin:
    names = {field: mask_name(getattr(origin, field)) for field in ("job", "backend", "config")}
    return replace(origin, **names, url=mask(origin.url))


def _problem(error: FileError, path: str, origin: Origin) -> Problem:
    return replace(error.problem(path), origin=origin)


def _agreed(stated: list[str], setting: str | None) -> str:
    """The one value that the reports give, else that of the environment."""
    values = set(filter(None, stated))
    return values.pop() if len(values) == 1 else setting or ""
