"""Who owns tests and findings. `load.owners` reads the files that name them."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import polars as pl

from opboard.analyse.known import Entry, match
from opboard.analyse.known.excusing import match_causes
from opboard.analyse.model import Comparison, Finding
from opboard.analyse.tables import beside, is_among
from opboard.settings.schema import OwnerRule


def owners_by_rules(tests: pl.DataFrame, rules: Sequence[OwnerRule]) -> pl.DataFrame:
    """The `key` of each test that a rule matches, with the `owners` of all such rules."""
    found = []
    for rule in rules:
        entry = Entry(backend=rule.backend, op=rule.op, dtype=rule.dtype, name=("*",), reason="")
        if not rule.cause:
            keys = tests["key"][match([entry], tests)["row"]]
        elif "cause" in tests:
            failures = tests.drop_nulls("cause")
            entries = [msgspec.structs.replace(entry, cause=cause) for cause in rule.cause]
            keys = failures["key"][match_causes(entries, failures).filter("expected")["row"]]
        else:
            keys = tests["key"].clear()
        found += [keys.to_frame().with_columns(owners=pl.lit(name)) for name in rule.owner]
    return pl.concat(found).unique(maintain_order=True).group_by("key").agg("owners")


def has_owners(tests: pl.DataFrame) -> bool:
    return bool(tests["owners"].list.len().max())


def ranked_owners(tests: pl.DataFrame) -> tuple[str, ...]:
    """The owners of these tests, those with the most first."""
    sizes = tests.select("owners").explode("owners").drop_nulls().group_by("owners").len()
    return tuple(sizes.sort("len", "owners", descending=[True, False])["owners"])


def owners_in(tests: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The `key` and `owners` of the tests, and of those `others` that are not among them."""
    others = others.select("key", "owners").join(tests.select("key"), "key", how="anti")
    return pl.concat([tests.select("key", "owners"), others])


def owned_findings(findings: Sequence[Finding], tests: pl.DataFrame) -> tuple[Finding, ...]:
    """The findings, with the owners that their tests have in this table."""
    if not findings or not has_owners(tests):
        return tuple(findings)
    keys = pl.concat(finding.keys for finding in findings)
    owners = tests.select("key", "owners").filter(is_among(keys))
    return tuple(
        msgspec.structs.replace(finding, owners=ranked_owners(finding.tests(owners)))
        for finding in findings
    )


def owned_comparison(comparison: Comparison, earlier: pl.DataFrame) -> Comparison:
    """The comparison with owners: the head's, and for missing tests those in `earlier`."""
    owners = owners_in(comparison.head.tests, earlier)
    return replace(
        comparison,
        changes=beside(comparison.changes.drop("owners"), owners),
        failures=beside(comparison.failures.drop("owners"), owners),
        findings=owned_findings(comparison.findings, owners),
    )
