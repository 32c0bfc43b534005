"""Messages and traces, in chunks that the explorer loads when it needs them."""

from collections.abc import Mapping

import polars as pl

from opboard.analyse.causes import causes_among, title_column
from opboard.analyse.model import Cause
from opboard.analyse.timeline.night import TEXT_SIZE, TURN, cut_to_fit
from opboard.render.site.data.columns import by_column, coded

CHUNK_BYTES = 2_000_000
# Past this, a failure keeps only the start of its message. Every cause gets its turn first.
WHOLE_BYTES = 20_000_000
# Past this many distinct texts, a failure keeps none.
MOST_TEXTS = 300_000

_ROW_BYTES = 20


def chunk_texts(texts: pl.DataFrame, causes: Mapping[str, Cause]) -> list[pl.DataFrame]:
    """The distinct rows of `message`, `trace` and `cause`, cut to fit and in ordered chunks."""
    texts = cut_to_fit(texts, WHOLE_BYTES).with_columns(kept=TURN.rank("ordinal") <= MOST_TEXTS)
    texts = texts.with_columns(pl.when("kept").then("cause"))
    kept = texts.select(
        title=title_column(causes_among(causes, texts["cause"])),
        message=pl.when("kept").then("message"),
        trace=pl.when("kept").then("trace"),
        cut=pl.col("cut") | (~pl.col("kept") & (TEXT_SIZE > 0)),
    )
    size = TEXT_SIZE + _ROW_BYTES
    chunks = kept.with_columns(chunk=(size.cum_sum() - size) // CHUNK_BYTES)
    return chunks.partition_by("chunk", include_key=False, maintain_order=True)


def encode_chunk(chunk: pl.DataFrame) -> dict[str, object]:
    """The chunk by column. Traces share most of their `lines`, so each is stored once."""
    traces = chunk["trace"].str.split("\n")
    table = chunk.drop("trace").with_columns(line_count=traces.list.len())
    lines = coded(traces.drop_nulls().explode(empty_as_null=False))
    return by_column(table, repetitive=["title"]) | {"lines": lines}
