"""Look through the wrappers around an error to the one line that says what went wrong."""

import re

import polars as pl

from opboard.analyse.causes import traces
from opboard.analyse.causes.regexes import any_of, ascii_only

_PREFIX = 2_000  # characters of a message that can decide its cause
_LINE = 800

_TYPE = any_of(
    r"(?:\w+\.)*(?:[A-Z_]\w*)?(?:Error|Exception|Warning|Failure|Failed|Interrupt|Exit)",
    r"(?:[a-z_]\w*\.)+[A-Z]\w*",
    r"StopIteration|Unsupported|Timeout(?:Expired)?",
)
_SOURCE_LINE = r"\S+\.\w+:\d+"

# Each stands before the real error and says nothing about it.
_WRAPPERS = any_of(
    rf"{_TYPE}(?::(?:\s|\x22?$)|[ \t]*(?:\n|\x22?$))",
    r"\[rank\d+\]:",
    r"E {3,}",
    r'failed on (?:setup|teardown) with "',
    r"backend='[^'\n]*' raised:",
    r"(?:False is not true|True is not false) : ",
    r"The following operation failed in the TorchScript interpreter\.",
    r"(?:collection|test setup|test teardown) failure:?",
    r"An exception occurred in a subprocess:",
    r"\w+:\S+/torch_npu\S+:\d+ ",
    r"\[ONNXRuntimeError\] : \d+ : \w+ :",
    r"Non-zero status code returned while running [^\n]*? Status Message:",
    r"Exception during (?:initialization|loading):|Failed to load model with error:",
    rf"Exception from {_SOURCE_LINE}:",
    rf"Check '[^\n]*' failed at {_SOURCE_LINE}:[ \t]*\n",
    r"FrontEnd API failed with \w+:|Errors during ONNX translation:",
    r"While validating [^\n]*:[ \t]*\n",
    r"\[CPU\] \w+ node with name '[^'\n]*' (?:Check|Exception from) [^\n]*:[ \t]*\n",
    rf"(?:{_SOURCE_LINE}|unknown file)(?:: Failure)?[ \t]*\n",
    r'C\+\+ exception with description "',
)
_LEADING = ascii_only(rf"^\s*(?:{_WRAPPERS}\s*)*")
_LAST_TYPE = ascii_only(rf"(?s)^.*(?:^|[\s\x22])({_TYPE})(?::|\x22?\s*$)")
# PyTorch's and googletest's additions to any error.
_TRAILER = (
    r"(?s)\s*(?:Caused by \w+ input at index|To execute this test, run|\x22 thrown in the ).*"
)
# Printed tensors break the line that they stand in.
_PRINTED_TENSOR = r"\((?:[^()]|\([^()]*\))*(?:Type|Tensor)\{[^}]*\} \]\)"
_ARRAY_ROW = r"([,\]])(?:\.\.\.)?\n+ +([\[0-9.-])"
# A line goes on in the next if it ends in a colon, or says only that something failed.
_OPEN_LINE = any_of(
    r"[^\n]*:",
    r"[^\n:]{0,100}\b(?i-u:failed|failure|error|occurred)(?: with [a-z ]+ \d+)?[.!]?",
    r"(?i-u:failed to|error (?:in|while|during))(?: [^\s:]+){1,4}",
)
_HEADLINE = ascii_only(rf"^(?:{_OPEN_LINE}[ \t]*\n\s*){{0,2}}[^\n]*")
# What follows such a line may be mere values, frames or advice.
_NO_REASON = r"(?s)\n\s*(?:assert |at [^ ]+\(|Exception raised from|Set TORCH|\[\+[0-9]+ more).*"
# A later line that gives the reason outweighs all that lies between it and the first.
_REASON = any_of(
    r"(?:\S+:\d+:|\S+\(\d+\):|ptxas[^\n]*?|nvcc) +(?:fatal|error|fatal error)",
    r"(?i-u:(?:original|root|inner|underlying|last) (?:error|exception|cause))",
    r"(?i-u:fatal|error|reason)",
)
_GIVES_REASON = r"^[^\n]*error: [^\s]"
_UP_TO_REASON = ascii_only(rf"^([^\n]*?):?\n(?s:.*?\n)??[ \t]*({_REASON}) *:\s*([A-Za-z'`\x22])")

_HOLDS_TRACEBACK = r"^(?:[^\n]*\n\s*)?[^\n]{0,40}Traceback[^\n]{0,40}\(most recent call last\)"
_COMPILER_OUTPUT = (
    r"^(?:C\+\+ compile error|CUDA compile error|at [0-9]+:[0-9]+:|Error building ext)"
)
_CUT = r"(?:\.\.\.|(?:^|\n)\[(?:\+[0-9]+ more lines?|truncated)[^\n]*\])$"
_SAYS_NOTHING = r"(?i)^(?:|failed|failure|error|test failed)\.?$"


def unwrap(failures: pl.DataFrame) -> pl.DataFrame:
    """The `type` and the `headline` of each failure's real error; either may be empty."""
    found = _split(failures["message"].fill_null(""))
    deeper = found.select(
        pl.col("headline").str.contains(_SAYS_NOTHING)
        | pl.col("body").str.contains(any_of(_HOLDS_TRACEBACK, _COMPILER_OUTPUT))
        | (pl.col("body").str.contains(_CUT) & (pl.col("body").str.count_matches("\n") < 2))
    ).to_series()
    found = found.drop("body")
    if not deeper.any():
        return found
    rows = deeper.arg_true()
    pairs = failures.select(pl.col("message", "trace").fill_null(""))[rows].rows()
    errors = {pair: _real_error(*pair) for pair in set(pairs)}
    inner = _split(pl.Series([errors[pair] for pair in pairs], dtype=pl.String))
    return pl.DataFrame([column.scatter(rows, inner[column.name]) for column in found])


def _split(texts: pl.Series) -> pl.DataFrame:
    cleaned = (
        pl.col("text")
        .str.head(_PREFIX)
        .str.replace_all("\r", "", literal=True)
        .str.replace(ascii_only(_TRAILER), "")
        .str.replace_all(_PRINTED_TENSOR, "(…)")
        .str.replace_all(_ARRAY_ROW, "$1 $2")
    )
    bodies = (
        texts.unique()
        .to_frame("text")
        .lazy()
        .with_columns(start=cleaned)
        .with_columns(body=pl.col("start").str.replace(_LEADING, ""))
    )
    start, body = pl.col("start"), pl.col("body")
    wrappers = start.str.head(start.str.len_chars().cast(pl.Int64) - body.str.len_chars())
    reasoned = body.str.replace(_UP_TO_REASON, "$1 $2: $3")
    headline = pl.when(body.str.contains(_GIVES_REASON)).then(body).otherwise(reasoned)
    headline = headline.str.extract(_HEADLINE, 0).str.replace(_NO_REASON, "")
    headline = headline.str.head(_LINE).str.strip_chars()
    distinct = bodies.with_columns(wrappers=wrappers, headline=headline).collect()
    types = distinct.select(pl.col("wrappers").unique()).with_columns(
        type=pl.col("wrappers").str.extract(_LAST_TYPE).str.replace(r"^.*\.", "").fill_null("")
    )
    quoted = pl.col("wrappers").str.contains('"', literal=True)
    distinct = distinct.join(types, on="wrappers").with_columns(
        pl.when(quoted).then(pl.col("headline").str.strip_suffix('"')).otherwise("headline")
    )
    whole = texts.to_frame("text").join(distinct, on="text", how="left", maintain_order="left")
    return whole.select("type", "headline", "body")


def _real_error(message: str, trace: str) -> str:
    """The error behind a message that is empty, cut short, or someone else's output."""
    inner = traces.innermost(message)
    if inner == message and trace:
        last = traces.last_error(trace)
        # A trace in an unknown format may be mere output, so it only stands in for no message.
        if last != trace or not re.search("Error|Exception", message):
            inner = last
    first_line = inner.partition("\n")[0]
    is_compiler = "ompil" in first_line or "Error building" in first_line
    return (is_compiler and traces.diagnostic(inner)) or inner
