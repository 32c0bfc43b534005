"""`jobs`: jobs that failed with no failing test to show for it, by family of causes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

from opboard.analyse.causes import count_causes, family_title
from opboard.analyse.findings.pattern import MOST_NAMES, Evidence, Rule
from opboard.analyse.model import Cause, Finding
from opboard.analyse.run.jobs import unexplained_jobs, without_suites

MOST_FAMILIES = 12
# Past this many findings, a family needs several jobs to have its own.
MOST_SINGLE = 3

# A benchmark's job reports just the model that failed, as in `vgg16` or `hf_Reformer`.
_BARE_NAME = re.compile(r"[\w.-]*(?:[_\d]|[a-z][A-Z])[\w.-]*")


class Fields(TypedDict):
    group: Literal["family", "names", "rest", "all"]
    jobs: list[str]  # the first few
    titles: list[str]  # of the commonest causes


def _failed_jobs(evidence: Evidence) -> Iterator[Finding]:
    run = evidence.run
    lost = [name for problem in run.problems for name in (problem.origin.job, problem.suite)]
    old = evidence.changes.jobs_failed_before if evidence.changes else frozenset()
    jobs = [job.name for job in without_suites(unexplained_jobs(run), lost) if job.name not in old]
    causes = {job: run.causes[run.job_causes[job]] for job in jobs if job in run.job_causes}

    def finding(group: Literal["family", "names", "rest", "all"], names: Sequence[str]) -> Finding:
        sizes = Counter(causes[name] for name in names if name in causes)
        own = [cause for cause, _ in sizes.most_common()]
        titles = [cause.title for cause in own[:MOST_NAMES]]
        is_family = group == "family"
        return Finding(
            pattern="jobs",
            count=len(names),
            cause=own[0].id if is_family and len(own) == 1 else None,
            family=own[0].family if is_family else None,
            error=family_title(own) if is_family else "",
            causes=count_causes(own),
            fields=dict(Fields(group=group, jobs=sorted(names)[:MOST_NAMES], titles=titles)),
        )

    groups = _groups(causes)
    chosen = [
        names
        for index, names in enumerate(groups[:MOST_FAMILIES])
        if index < MOST_SINGLE or len(names) > 1
    ]
    for names in chosen:
        is_family = len({causes[name].family for name in names}) == 1
        yield finding("family" if is_family else "names", names)
    if rest := sorted(set(jobs).difference(*chosen)):
        yield finding("rest" if chosen else "all", rest)


def _groups(causes: dict[str, Cause]) -> list[list[str]]:
    """The jobs of each family, the largest first. Those that report a bare name make one group."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for job, cause in sorted(causes.items()):
        groups["" if _BARE_NAME.fullmatch(cause.title) else cause.family].append(job)
    return sorted(groups.values(), key=len, reverse=True)


def _weight(finding: Finding) -> float:
    return 0 if finding.fields["group"] == "rest" else 1


PATTERNS = (Rule("jobs", _failed_jobs, weight=_weight),)
