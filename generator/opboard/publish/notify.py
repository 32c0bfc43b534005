"""Post the digest to a chat service's webhook, once for each run."""

from dataclasses import dataclass
from datetime import datetime

import httpx

from opboard.analyse.timeline.news import is_overdue, news_of
from opboard.collect.services.http import Api
from opboard.errors import OpboardError, ServiceError
from opboard.history.notes import DigestNote
from opboard.render.digest import digest
from opboard.render.site.site import Site

_REMEMBERED_RUNS = 100


@dataclass(frozen=True)
class Post:
    text: str  # empty if there is nothing to post
    before: DigestNote  # what to remember until it is posted
    after: DigestNote


def plan_post(site: Site, note: DigestNote, now: datetime, *, always: bool) -> Post:
    """The post about the runs since the last one. The first ever covers only the latest run."""
    board, latest = site.board, site.run.info.id
    broke = {run.info.id: run.changes.get("broke", 0) for run in board.runs}
    ids = list(broke)
    posted = note.posted
    if not posted.keys() & broke.keys():
        posted = posted | {id_: broke[id_] for id_ in ids[-2:-1]}
    start = max((index + 1 for index, id_ in enumerate(ids) if id_ in posted), default=0)
    # A late shard or a re-run can add failures, which tomorrow would no longer be new.
    if broke[latest] > posted.get(latest, broke[latest]):
        start -= 1
    with_news = [
        index
        for index in range(start, len(ids))
        if not board.runs[index].complete or news_of(board, index)
    ]
    overdue = is_overdue(board, site.settings.stale_after_hours, now)
    before = DigestNote(posted, note.overdue_after)
    is_due = with_news or (always and start < len(ids))
    if not is_due and not (overdue and note.overdue_after != latest):
        return Post("", before, before)
    remembered = dict([*(posted | {latest: broke[latest]}).items()][-_REMEMBERED_RUNS:])
    text = digest(site, [index for index in with_news if ids[index] != latest], overdue=overdue)
    return Post(text, before, DigestNote(remembered, latest if overdue else ""))


def send(url: str, text: str) -> None:
    """Post the text. No error quotes the URL, which is a secret."""
    api = None
    try:
        api = Api(url, {}, note=lambda _: None)
        api.write("POST", url, {"text": text})
    except (OpboardError, httpx.InvalidURL, ValueError):
        if not api:
            failure = "is not a URL that starts with https://"
        elif api.last_status:
            failure = f"answered {api.last_status} {httpx.codes.get_reason_phrase(api.last_status)}"
        else:
            failure = "did not answer"
    else:
        return
    raise ServiceError(f"The webhook in OPBOARD_WEBHOOK_URL {failure}. The next call tries again.")
