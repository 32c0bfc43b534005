"""Dates and times as people type them."""

import re
from datetime import UTC, date, datetime, timedelta

_DAYS_AGO = {"now": 0, "today": 0, "yesterday": 1}
_ADVICE = "Write it as 2027-01-04 or 2027-01-04T02:00+01:00."


def parse_date(text: str) -> date:
    """The date in a file. Words such as "today" are refused, as their meaning would move."""
    if text.strip().lower() in _DAYS_AGO:
        raise ValueError(f"{text!r} is not a fixed date. {_ADVICE}")
    return parse_time(text).date()


def parse_time(text: str) -> datetime:
    """The moment in UTC, which is also the zone of a time that names none."""
    from dateutil import parser  # noqa: PLC0415 - slow to import

    text = text.strip()
    if text.lower() in _DAYS_AGO:
        return datetime.now(UTC) - timedelta(days=_DAYS_AGO[text.lower()])
    if epoch := re.fullmatch(r"@?(1\d{9})(?:\.\d+|\d{3})?", text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    # dateutil follows POSIX, where UTC+2 lies west of Greenwich.
    spelled = re.sub(r"(?:UTC|GMT)\s*(?=[+-]\d)", "", text)
    if not re.search(r"\d{4}", text):
        raise ValueError(f"{text!r} is not a date with its year in full. {_ADVICE}")
    try:
        # Whatever the text leaves open comes out differently in these two readings.
        one, other = (
            parser.parse(
                spelled,
                default=datetime(2000 + n * 4, 1 + n * 2, 1 + n, tzinfo=UTC),
                dayfirst=bool(n) and not text[:4].isdecimal(),
                tzinfos=_offset,
            )
            for n in (0, 1)
        )
        moment = one.astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text!r} is not a date. {_ADVICE}") from error
    except LookupError as error:
        raise ValueError(f"The time zone {error} can mean several things. {_ADVICE}") from error
    if one == other:
        return moment
    if (one.year, one.month, one.day) == (other.year, other.day, other.month):
        raise ValueError(f"{text!r} could be {one:%d %B} or {other:%d %B}. {_ADVICE}")
    raise ValueError(f"{text!r} lacks a year, month or day. {_ADVICE}")


def _offset(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise LookupError(repr(name))
    return offset or 0
