"""The sentence for each problem."""

from msgspec.structs import asdict

from opboard.analyse.model import DEFAULT_BACKEND
from opboard.errors import InputError
from opboard.problems import QUOTED
from opboard.records import Problem

_MENDING = (
    "Restore it or ingest its reports again, or delete its run: opboard history remove {subject}"
)

# By code, or by code and `reason`. Braces hold a field of the problem, or one of `_phrases`.
SENTENCES = {
    "cut-file": "{source} ends early, so results may be missing{stops_in}.",
    "empty-file": "{source} is empty.",
    "cut-log": "The log ends before {subject}'s closing line{while_running}{progress}.",
    "cut-log:marks": "The log ends after a row of progress marks.",
    "cut-log:start": "The log ends as the tests start.",
    "stopped-early": "{subject} stopped early{why}{while_running}{progress}{unrun}.",
    "damaged-file": "{source} is cut or damaged{why}, so results may be missing{stops_in}.",
    "damaged-file:start": "{source} is not a test report, or is cut or damaged at its start.",
    "damaged-file:unopened": "{source} cannot be opened{why}.",
    "damaged-file:no-tests": "{source} is CTRF without a list of tests.",
    "damaged-file:record": "{source} tells of a {subject} in a way that cannot be read.",
    "refused-file": "{source} is not read.",
    "refused-file:size": "{source} is past the limit of {detail} for one file.",
    "refused-file:unpacked": "{source} is past the limit of {detail} unpacked.",
    "refused-file:ratio": "{source} is past the limit of {detail} times its packed size.",
    "refused-file:members": "{source} is past the limit of {detail} members.",
    "refused-file:layers": "{source} is past the limit of {detail} layers of archives.",
    "refused-file:packer": "{source} is packed with {detail}; use zip, tar, gz, xz or bz2.",
    "refused-file:hard-link": "{source} is a hard link; pack it with tar --hard-dereference.",
    "refused-file:entities": "{source} declares XML entities, which are never expanded.",
    "refused-file:nesting": "{source} nests its suites too deeply.",
    "unread-failures": "{source} tells of failed tests in a form that is not read.",
    "failed-download": "The artifact {source} could not be downloaded{why}.",
    "failed-download:damaged": "The artifact {source} was damaged each time it was downloaded.",
    "damaged-history": "The history file {source} is damaged. " + _MENDING,
    "damaged-history:earlier": (
        "Run {subject}, which this run is judged against, has the damaged file {source}. "
        + _MENDING
    ),
    "no-results": "{source} holds no test results.",
    "no-results:input": "The input holds no test results.",
    "no-results:log": "The log shows that no tests ran.",
    "no-results:other-logs": "{source} shows no tests, unlike other logs of its name.",
    "lost-job": "The job {source} {reason} and left no report{because}.",
    "lost-job:is unfinished": "The job {source} is unfinished.",
    "lost-job:pending": "Dr. CI was still waiting for {expected:,} of the jobs.",
    "lost-artifact": "The artifact {source} has expired or is not served by the API.",
    "lost-artifact:size": "The artifact {source} is larger than {detail}.",
    "unfinished-collection": "opboard collect was interrupted; run it again.",
    "lost-backend": "Backend {source} left no results.",
    "lost-backend:config": "Configuration {origin.config} of {source} left no results.",
    "lost-shard": "Shard {origin.shard}{of_backend} left no results.",
    "lost-shard:count": "Backend {source} has {found} of {expected} shards.",
    "lost-suite": "Suite {suite}{of_backend} left no results.",
    "lost-suite:unnamed": "A suite{of_backend} left no results.",
    "lost-suite:failed": "The suite {subject} failed and left no results{why}.",
    "lost-suite:no-failure": (
        "The suite {subject} failed{why}, and the log names no failing test in it."
    ),
    "lost-suite:started": "The suite {subject} started but left no result.",
    "lost-suite:selected": "The suite {subject} was selected but never started.",
    "lost-file": "Tests{of_backend} that last ran in {source} left no results.",
    "shorter-file": "The tests{of_backend} that last ran in {source} stop early.",
    "fewer-tests": "Far fewer tests{of_backend} left results than before.",
    "fewer-tests:files": (
        "Far fewer tests{of_backend} left results than before, "
        "in {found:,} files instead of {expected:,}."
    ),
    "all-skipped": "Every test{of_backend} was skipped, though they ran before.",
    "all-skipped:nearly": "Nearly every test{of_backend} was skipped, though they ran before.",
    "leftover-report": "{source} is left over from an earlier run{named}.",
    "load-failure": "{subject} failed to load{why}, so its tests never ran.",
    "load-failure:suite": "{source} says that a suite failed{named}{because}.",
    "load-failure:session": "{subject} failed to load{why}, so no test beside it ran.",
    "no-start": "The tests could not start{because}.",
    "process-died": "The {subject} process died{why}{while_running}{progress}{unrun}.",
    "process-died:internal": "pytest crashed in {source}.",
    "process-died:interrupted": (
        "{source} holds a test that never ended, as when pytest is interrupted."
    ),
    "process-died:workers": (
        "{source} tells of {found} crashed xdist workers, after which xdist gives up."
    ),
    "process-died:last-worker": (
        "{source} ends with a crashed xdist worker, so later tests may never have run."
    ),
    "stopped-job": "The job {source} {reason}, so its report may lack tests{because}.",
    "unlisted-tests": "{source} counts {expected:,} tests but lists {found:,}.",
    "unlisted-tests:failures": (
        "{source} counts {expected:,} failures and errors but lists {found:,}."
    ),
    "unlisted-tests:log": "The log counts {expected:,} tests but names {found:,}.",
    "unlisted-tests:some": "{subject} counts {expected:,} tests, and the log names only some.",
    "failures-only": "The log lists failures only, so it gives no pass rate.",
    "failures-only:jobs": "Dr. CI lists failed jobs only, and no tests{unlisted_jobs}.",
    "failures-only:export": "This report was exported with only the tests of some statuses.",
    "nested-run": (
        "{source} holds a collected run, whose jobs are known only if it is the input itself."
    ),
}


def message(problem: Problem) -> str:
    """The problem's sentence, followed by how to accept it if it may be meant."""
    if not problem.retire_as:
        return sentence(problem)
    advice = f"If that is meant, add {problem.retire_as} to expected.retired in opboard.yml."
    return f"{sentence(problem)} {advice}"


def sentence(problem: Problem) -> str:
    """The problem as one sentence that makes sense without its other fields."""
    if problem.code == QUOTED:
        return problem.message or f"{problem.source} has a problem that a later opboard describes."
    form = SENTENCES.get(f"{problem.code}:{problem.reason}", SENTENCES[problem.code])
    return form.format_map(asdict(problem) | _phrases(problem))


def error_message(error: Exception) -> str:
    """The error's text, followed by the problem that caused it, if one did."""
    if isinstance(error, InputError) and error.problem:
        return f"{error} {message(error.problem)}"
    return str(error)


def _phrases(problem: Problem) -> dict[str, str]:
    """The optional parts of sentences. Each is empty unless the problem has what it tells of."""
    p, origin = problem, problem.origin
    place = " ".join(n for n in (origin.backend, origin.config) if n not in {"", DEFAULT_BACKEND})
    others = f" and {p.other_tests:,} more" if p.other_tests else ""
    left = max(p.expected - p.found, 0)
    phrases = {
        "of_backend": (place, f" of {place}"),
        "named": (p.subject, f" ({p.subject})"),
        "why": (p.detail, f" ({p.detail.rstrip('.')})"),
        "because": (p.detail, f": {p.detail.rstrip('.')}"),
        "stops_in": (p.test, f"; it stops in {p.test}"),
        "while_running": (p.test, f" while running {p.test}{others}"),
        "progress": (left, f": {p.found:,} of {p.expected:,} tests have a result"),
        "unrun": (left, f" and {p.never_ran:,} never ran"),
        "unlisted_jobs": (left, f"; {left:,} more failed but are not listed"),
    }
    return {name: phrase if known else "" for name, (known, phrase) in phrases.items()}
