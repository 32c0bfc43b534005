"""Text, numbers and times as producers spell them. What makes no sense is None."""

import json
import re
from datetime import UTC, datetime

from opboard.read import limits

_A_YEAR = 365 * 24 * 3600


def decode(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or UTF-32 bytes, with or without a byte order mark."""
    return data.decode(json.detect_encoding(data), errors="replace")


def printable(text: str) -> str:
    """The text without the lone surrogates that file names and JSON may hold."""
    return text.encode(errors="backslashreplace").decode()


def seconds(text: str | None) -> float | None:
    if not text:
        return None
    try:
        value = float(text)
    except ValueError:
        # The last mark is the decimal one: 0,5 and 1,234.5 and 1.234,5.
        found = re.fullmatch(r"([\d.,]*?)(?:[.,](\d*))?s?", re.sub(r"[\s']", "", text[:40]))
        if not found:
            return None
        value = float(f"0{re.sub('[.,]', '', found[1])}.{found[2] or 0}")
    return value if 0 <= value < _A_YEAR else None


def count(text: str | None) -> int | None:
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def attempts(number: int | None) -> int:
    return min(max(number or 1, 1), limits.ATTEMPTS)


def moment(text: str | None) -> datetime | None:
    """An ISO time or one since the epoch, in UTC. Year 1 and 1970 are producers' placeholders."""
    text = (text or "").strip()
    try:
        if re.fullmatch(r"\d{10}|\d{13}", text):
            time = datetime.fromtimestamp(int(text.ljust(13, "0")) / 1000, UTC)
        else:
            time = datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "", text))
    except ValueError:
        return None
    if not 2000 <= time.year < 2100:
        return None
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
