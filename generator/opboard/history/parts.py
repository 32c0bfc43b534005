"""One reading as one Parquet file."""

import hashlib
import io
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec
import polars as pl
from msgspec.structs import replace

from opboard.columns import RESULTS, with_defaults
from opboard.errors import HistoryError
from opboard.history import layout
from opboard.read.reading import Reading
from opboard.records import Facts, RunInfo

# 1: the first format.
# 2: a problem is a code with fields, where it was a sentence, and more credentials are masked.
FORMAT = 2

# A report's last folder and its file, without the numbers that dates and hashes put in them.
FOLDER_AND_FILE = (
    pl.col("source").str.extract(r"((?:[^/]*/)?[^/]*)$").str.replace_all(r"[0-9a-f]{8,}|\d+", "")
)

_USUAL_FOOTER_BYTES = 128 * 1024
_UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


class DamagedPart(HistoryError):  # noqa: N818 - reads as what was found
    """A stored file is cut, altered or gone."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"The history file {name} is damaged: {reason}.")
        self.name = name


@dataclass(frozen=True)
class Part:
    name: str  # its path within the history, which changes with its content
    facts: Facts
    format: int


def digest_of(reading: Reading) -> str:
    """A digest of what was read, which is the same whichever run it is stored in."""
    facts = replace(reading.facts, run=RunInfo())
    digest = hashlib.sha256(msgspec.json.encode(facts, order="sorted"))
    filled = [column for column in in_order(reading.results) if column.count()]
    digest.update(",".join(column.name for column in filled).encode())
    # CSV, as the bytes of Parquet and polars' own hashes change between releases.
    for rows in pl.DataFrame(filled).iter_slices(30_000):
        text = io.BytesIO()
        rows.write_csv(text, include_header=False, float_precision=6)
        digest.update(text.getbuffer())
    return digest.hexdigest()[:20]


def encode(reading: Reading, digest: str, time: datetime) -> tuple[str, bytes]:
    """The name and bytes of the file."""
    facts = replace(reading.facts, run=replace(reading.facts.run, time=time))
    jobs = {source.path: source.origin.job for source in facts.sources}
    attempts = {source.path: source.origin.attempt for source in facts.sources}
    table = in_order(reading.results).with_columns(
        run=pl.lit(facts.run.id),
        run_time=pl.lit(time),
        job=_by_source(jobs, "", pl.String()),
        attempt=_by_source(attempts, 1, pl.Int64()),
    )
    facts_json = msgspec.json.encode(facts, order="sorted")
    file = io.BytesIO()
    table.write_parquet(
        file,
        compression="zstd",
        statistics=False,
        row_group_size=1_000_000,
        data_page_size=64 << 20,
        metadata={
            "opboard.format": str(FORMAT),
            "opboard.facts": facts_json.decode(),
            "opboard.facts.crc32": checksum(facts_json),
        },
    )
    data = file.getvalue()
    names = set(jobs.values())
    job, attempt = names.pop() if len(names) == 1 else "", max(attempts.values(), default=1)
    name = layout.PartName(
        time, digest, checksum(data), layout.group_of(facts.run), *_what_ran(reading)
    )
    return layout.part_name(facts.run.id, job, attempt, name), data


def open_part(name: str, read_end: Callable[[str, int], bytes]) -> Part:
    """The part's facts, read from its footer alone."""
    end = read_end(name, _USUAL_FOOTER_BYTES)
    if not end.endswith(b"PAR1"):
        raise DamagedPart(name, "it is cut short or is not Parquet")
    size = int.from_bytes(end[-8:-4], "little") + 8
    footer = end[-size:] if size <= len(end) else read_end(name, size)
    try:
        metadata = pl.read_parquet_metadata(b"PAR1" + footer)
    except _UNREADABLE as error:
        raise DamagedPart(name, "its footer cannot be read") from error
    version = metadata.get("opboard.format", "")
    if not version.isdecimal():
        raise DamagedPart(name, "its footer names no format")
    if int(version) > FORMAT:
        raise HistoryError(
            f"The history file {name} has format {version}, and this opboard reads up to "
            f"format {FORMAT}. Upgrade opboard."
        )
    facts_json = metadata.get("opboard.facts", "").encode()
    if checksum(facts_json) != metadata.get("opboard.facts.crc32"):
        raise DamagedPart(name, "its footer does not match its checksum")
    if not layout.parse_part_name(name):
        raise DamagedPart(name, "it was renamed")
    return Part(name, msgspec.json.decode(facts_json, type=Facts), int(version))


def is_intact(name: str, data: bytes) -> bool:
    parsed = layout.parse_part_name(name)
    return parsed is not None and parsed.checksum == checksum(data)


def decode(name: str, data: bytes, columns: Sequence[str] | None) -> pl.DataFrame:
    if not is_intact(name, data):
        raise DamagedPart(name, "it does not match its checksum")
    wanted = list(columns or RESULTS)
    stored = pl.read_parquet_schema(data)
    rows = pl.read_parquet(data, columns=[c for c in {*wanted, "position"} if c in stored])
    return with_defaults(rows).select(wanted)


def checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def in_order(results: pl.DataFrame) -> pl.DataFrame:
    """The stored columns in the order of running, which also compresses well."""
    table, keys = results.select(RESULTS.names()), ("source", "position")
    return table if table.is_sorted(keys) else table.sort(keys, maintain_order=True)


def _what_ran(reading: Reading) -> tuple[str, int]:
    """A digest of which classes ran where, and how many tests did.

    The digest may vary with polars, which only costs a match.
    """
    sources = reading.facts.sources
    places = pl.DataFrame({"source": [s.path for s in sources]}, {"source": pl.String})
    owners = {
        source.path: zlib.crc32(
            f"{place}\n{source.origin.backend}\n{source.origin.config}".encode()
        )
        for source, place in zip(sources, places.select(FOLDER_AND_FILE).to_series(), strict=True)
    }
    tests = reading.results.select(
        *("backend", "config", "suite", "classname"),
        owner=_by_source(owners, 0, pl.Int64()),
        ran=pl.col("status") != "skipped",
    )
    hashes = tests.hash_rows().filter(tests["ran"])
    return f"{int(hashes.unique().sum()) % 16**8:08x}", len(hashes)


def _by_source(
    values: dict[str, str] | dict[str, int], default: str | int, dtype: pl.DataType
) -> pl.Expr:
    distinct = set(values.values())
    if len(distinct) < 2:
        return pl.lit(next(iter(distinct), default), dtype)
    return pl.col("source").replace_strict(values, default=default, return_dtype=dtype)
