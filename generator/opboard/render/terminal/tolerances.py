"""Proposed tolerances as a table, as JSON, and as entries for PyTorch's OpInfos."""

import re
from collections import defaultdict
from collections.abc import Callable

import msgspec

from opboard.analyse.numerics.tolerances import Place, Proposal, Refusal, Subject, Tolerances
from opboard.render.skiplists.python import TORCH_DTYPE, decorate_info_call, literal
from opboard.render.terminal.layout import join_blocks, table
from opboard.render.text.lines import printable
from opboard.render.text.mismatches import SIZE_WORDS, figure
from opboard.render.text.phrases import plural

_HEADING = """import torch
from torch.testing._internal.common_device_type import tol, toleranceOverride
from torch.testing._internal.opinfo.core import DecorateInfo

# By backend, then by op as test names spell it. Add each tuple to that OpInfo's `decorators`.
overrides = {"""
_AGAIN = (
    "A test stops at its first miss, so a later input may need more: apply these and run again."
)


def as_table(found: Tolerances) -> str:
    proposed = [
        (*_cells(p), _change(p.old_atol, p.atol), _change(p.old_rtol, p.rtol), p.tests, p.results)
        for p in found.proposals
    ]
    refused = [(*_cells(r), _why(r), r.tests, r.results) for r in found.refused]
    where, counts = ("op or test", "dtype", "backend"), ("tests", "misses")
    summary = (
        f"{plural(len(proposed), 'tolerance')} proposed and {len(refused):,} refused, "
        f"from {plural(found.runs, 'run')}."
    )
    return join_blocks(
        [
            ["Proposed:", *table((*where, "atol", "rtol", *counts), proposed, (5, 6))]
            * bool(proposed),
            ["Refused:", *table((*where, "why", *counts), refused, (4, 5))] * bool(refused),
            [summary, *[_AGAIN] * bool(proposed)],
        ]
    )


def as_json(found: Tolerances) -> str:
    return msgspec.json.format(msgspec.json.encode(found)).decode() + "\n"


def as_overrides(found: Tolerances) -> str:
    """The proposals as a Python module, with comments at its end on what it leaves out."""
    entries: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    left_out = [f"Refused: {' '.join(_cells(r))}: {_why(r)}" for r in found.refused]
    for proposal in found.proposals:
        if proposal.op and re.fullmatch(TORCH_DTYPE, proposal.dtype or ""):
            entries[proposal.backend][proposal.op] += (_entry(proposal, p) for p in proposal.places)
        else:
            tolerance = f"atol={proposal.atol}, rtol={proposal.rtol}"
            left_out.append(f"Has no op or dtype: {' '.join(_cells(proposal))}: {tolerance}")
    lines = [_HEADING]
    for backend, ops in sorted(entries.items()):
        lines.append(f"    {literal(backend)}: {{")
        for op, decorators in ops.items():
            lines += f"        {literal(op)}: (", *(f"{' ' * 12}{d}," for d in decorators)
            lines.append("        ),")
        lines.append("    },")
    return join_blocks([[*lines, "}"], [f"# {printable(line)}" for line in left_out]])


WRITERS: dict[str, Callable[[Tolerances], str]] = {
    "table": as_table,
    "json": as_json,
    "pytorch": as_overrides,
}


def _entry(proposal: Proposal, place: Place) -> str:
    atol, rtol = (figure(value or 0, digits=6) for value in (proposal.atol, proposal.rtol))
    override = f"toleranceOverride({{torch.{proposal.dtype}: tol(atol={atol}, rtol={rtol})}})"
    # Without its dtype, this entry would hide from the test the overrides of the op's other dtypes.
    dtypes = [str(proposal.dtype)]
    return decorate_info_call(
        override, place.generic_class, place.check or None, place.device, dtypes
    )


def _cells(subject: Subject) -> tuple[str, str, str]:
    return subject.op or subject.name or "", subject.dtype or "-", subject.backend


def _change(old: float | None, new: float | None) -> str:
    before, after = ("-" if value is None else figure(value) for value in (old, new))
    return after if old == new else f"{before} -> {after}"


def _why(refusal: Refusal) -> str:
    return {
        "not-near": SIZE_WORDS[refusal.size].label,
        "no-numbers": "a miss gave no numbers",
        "too-loose": "rtol would pass wrong results",
    }[refusal.reason]
