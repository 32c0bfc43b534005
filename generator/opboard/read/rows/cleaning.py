"""Make users' text fit to store: no colour codes, no credentials, no endless messages."""

import re
from collections.abc import Iterable

import polars as pl
from msgspec.structs import replace

from opboard.columns import RESULTS
from opboard.read import limits
from opboard.read.rows.named_secrets import MASK, NAMED, mask_named
from opboard.read.rows.secrets import HINT, RULES, mask, mask_name, mask_path, mask_setting
from opboard.records import Facts, RunInfo

# XML cannot hold an escape character, so producers spell it out or put a placeholder for it.
_COLOUR = r"(?:\x1b|#x1[Bb]|&#27;|\ufffd|\u241b)\[[0-9;?]{0,40}[A-HJKfhlm]"
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"
_SUSPECT = rf"{_COLOUR}|{_CONTROL}|\r|\A\s|\s\z|\A\z|{HINT}"
_TEXTS = {"message": limits.MESSAGE_CHARACTERS, "trace": limits.TRACE_CHARACTERS}
_RULES = tuple(rule.replace(r"\Z", r"\z") for rule in RULES)
# Paths were masked when their files were found.
_NAMES = tuple(c for c in RESULTS if RESULTS[c] == pl.String and c not in {"source", *_TEXTS})


def clean_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows without colours, control characters and credentials, and with long texts cut."""
    # One pass finds the columns that need more, which nearly none does.
    (is_suspect,) = rows.select(
        pl.col(*_NAMES).str.contains(HINT).any(),
        *(
            (pl.col(c).str.contains(_SUSPECT) | (pl.col(c).str.len_bytes() > limit)).any()
            for c, limit in _TEXTS.items()
        ),
    ).to_dicts()
    return rows.with_columns(
        *(_mask_names(rows[column]) for column in _NAMES if is_suspect[column]),
        *(_clean_texts(rows[c], limit) for c, limit in _TEXTS.items() if is_suspect[c]),
    )


def clean_facts(facts: Facts) -> Facts:
    """The facts without credentials. Paths and origins were masked when the files were found."""
    said = {text for p in facts.problems for text in (p.message, p.detail)}
    said.update((job.message for job in facts.jobs), (total.label for total in facts.totals))
    texts = pl.Series(sorted(said), dtype=pl.String)
    cleaned = _clean_texts(texts, limits.MESSAGE_CHARACTERS).fill_null("")
    clean = dict(zip(texts, cleaned, strict=True))
    return replace(
        facts,
        run=masked_run(facts.run),
        problems=tuple(
            replace(
                p,
                message=clean[p.message],
                detail=clean[p.detail],
                subject=mask_name(p.subject),
                source=mask_path(p.source),
                suite=mask_name(p.suite),
                test=mask_name(p.test),
            )
            for p in facts.problems
        ),
        jobs=tuple(
            replace(
                job,
                name=mask_name(job.name),
                message=clean[job.message],
                url=mask(job.url),
                failed_steps=tuple(map(mask, job.failed_steps)),
            )
            for job in facts.jobs
        ),
        totals=tuple(
            replace(total, label=clean[total.label], source=mask_path(total.source))
            for total in facts.totals
        ),
        environment=dict(_masked_environment(facts.environment.items())),
        sources=tuple(
            replace(source, environment=_masked_environment(source.environment))
            for source in facts.sources
        ),
    )


def _masked_environment(pairs: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple((mask(key), mask_setting(key, re.sub(_COLOUR, "", value))) for key, value in pairs)


def masked_run(run: RunInfo) -> RunInfo:
    return replace(run, url=mask(run.url), branch=mask(run.branch), commit=mask(run.commit))


def _clean_texts(texts: pl.Series, limit: int) -> pl.Series:
    """The texts without colours, then masked, and then cut to `limit`.

    In another order, a colour or the cut could split a secret and so hide it.
    """
    texts = texts.str.replace_all(f"{_COLOUR}|{_CONTROL}", "")
    if texts.str.contains("\r", literal=True).any():
        texts = texts.str.replace_all(r"\r+\n?", "\n")
    return _clip(_masked(texts).str.strip_chars(), limit).replace("", None)


def _clip(texts: pl.Series, limit: int) -> pl.Series:
    long = (texts.str.len_chars() > limit).arg_true()
    if not len(long):
        return texts
    kept = limit // 2 - 50  # leaves room for the note, so that clipping again changes nothing
    text = pl.col(texts.name)
    left_out = text.str.len_chars() - 2 * kept
    clipped = pl.format(
        "{}\n[… {} characters left out …]\n{}", text.str.head(kept), left_out, text.str.tail(kept)
    )
    return texts.scatter(long, texts.gather(long).to_frame().select(clipped).to_series())


def _masked(texts: pl.Series) -> pl.Series:
    """What `mask` does, for many texts at once."""
    suspect = texts.str.contains(HINT).arg_true()
    if not len(suspect):
        return texts
    masked = texts.gather(suspect)
    for rule in _RULES:
        if masked.str.contains(rule).any():
            masked = masked.str.replace_all(rule, f"${{1}}{MASK}${{2}}")
    return texts.clone().scatter(suspect, _named_masked(masked))


def _named_masked(texts: pl.Series) -> pl.Series:
    """The texts with named values masked. Python sees each line that may hold one only once."""
    if not texts.str.contains(NAMED).any():
        return texts
    lines = texts.str.split("\n")
    distinct = lines.explode().unique()
    masks = {line: mask_named(line) for line in distinct.filter(distinct.str.contains(NAMED))}
    return lines.list.eval(pl.element().replace(masks)).list.join("\n")


def _mask_names(names: pl.Series) -> pl.Series:
    secret = names.filter(_masked(names) != names).unique()
    return names.replace({name: mask_name(name) for name in secret}) if len(secret) else names
