"""Tell faults of the machine from wrong results and from missing features."""

import polars as pl

from opboard.analyse.causes.regexes import any_of
from opboard.settings.schema import CauseKind

# The first kind that matches a title stands.
_KINDS: dict[CauseKind, str] = {
    "infrastructure": any_of(
        r"out.?of.?(?:device.|host.)?(?:memory|resource)|memoryerror|bad_alloc|alloc_failed",
        r"(?:can.?no?t|failed to|unable to) allocate|resource.?exhausted|no space left|disk quota",
        r"no \w+ driver|active drivers|driver.{0,30}(?:insufficient|too old|mismatch|not found)",
        r"no \w+(?:-capable)? (?:gpus?|devices?) (?:are|is|found|available)|busy or unavailable",
        r"compatible backends|ecc error|too many open files|permission denied",
        r"modulenotfounderror|importerror|no module named|cannot open shared object",
        r"must be installed|not installed|command not found|undefined symbol",
        r"timed?[ -]?out|deadline.?exceeded|\bkilled\b|sigkill|sigterm|cancell?ed",
        r"worker .{0,20}crashed|process (?:died|ended)|lost communication|shutdown signal",
        r"connection ?(?:error|refused|reset|aborted)|address already in use|name resolution",
    ),
    "wrong-result": any_of(
        r"not '?(?:close|equal|almost equal)|failed to compare|values for attribute",
        r"mismatched elements|(?:jacobian|value|output|result|accuracy|gradient)s? mismatch",
        r"the difference between .* exceeds|exceeds (?:the )?tolerance",
        r"(?:wrong|incorrect) (?:result|value|output|answer)|(?:results?|lists|tuples) differ",
        r"expected equality|expected:? .* but (?:was|is)|^assertionerror: (?:assert .* == |.* != )",
    ),
    "unsupported": any_of(
        r"not.?(?:yet |currently |been )?(?:implemented|supported)|unsupported|unimplemented",
        r"(?:does ?n.t|do not|cannot) (?:yet |currently )?support|only supports?",
        r"no (?:lowering|kernel|registered|implementation|corresponding)|not a registered",
        r"not currently registered|could not (?:find an implementation|run '?<op>)|\bnyi\b",
        r"don't have an op|requires compiling|marked as skipped|attempted to wrap sparse",
        r"(?:data dependent|dynamic shape) operator|can be output from traced",
    ),
}

# After one of these, every later call to the device in that process fails too.
_STICKY = any_of(
    r"device.side assert|illegal (?:memory access|address|instruction was)|misaligned address",
    r"launch failure|error_?launch_?(?:fail|timeout)|launch timed out",
    r"hardware stack error|invalid program counter",
    r"(?:cuda|hip)_?error_?(?:assert|illegal)|uncorrectable (?:ecc|nvlink)|context is destroyed",
    r"memory access fault|hsa_status_error_(?:exception|memory)|hardware exception",
    r"device.?(?:is |was |has been )?(?:lost|removed|hung|reset)|gpu (?:hang|page fault)",
    r"fallen off the bus|(?:ai ?core|vector core|aicpu) (?:exception|error|execution)",
    r"device error type|command buffer.{0,40}(?:error|fail|abort)|submissions.?ignored",
    r"(?:prior|previous|earlier) (?:gpu |device )?error|acl stream synchronize failed",
    r"status_?execution_?failed|error code(?: is|:)? ?507[0-9]{3}",
    r"(?:sticky|unrecoverable|fatal) (?:\w+ )?(?:gpu|device|cuda|hip) (?:error|fault|state)",
)
# Other errors of a device's runtime may be sticky too. The tests that follow will show it.
_DEVICE_ERROR = any_of(
    r"\b(?:cuda|hip|musa|npu|xpu|mlu|hpu|sycl|device|gpu|cudnn|cublas|cufft|cusolver|cusparse)"
    r" (?:runtime |driver |kernel )?(?:error|failure)(?::| [0-9])",
    r"native api failed|backend failed with error",
)
_BAD_REQUEST = r"invalid|bad.?param|too many|too large|no.?binary|build|not found"


def kind_of(title: pl.Expr) -> pl.Expr:
    """The kind of the cause with this title."""
    lower = title.str.to_lowercase()
    kinds = (pl.when(lower.str.contains(rule)).then(pl.lit(kind)) for kind, rule in _KINDS.items())
    return pl.coalesce(*kinds, pl.lit("other"))


def sounds_sticky(title: pl.Expr) -> pl.Expr:
    """Whether the title is that of a device error which may poison its process."""
    lower = title.str.to_lowercase()
    harmless = any_of(_BAD_REQUEST, _KINDS["infrastructure"], _KINDS["unsupported"])
    return lower.str.contains(_STICKY) | (
        lower.str.contains(_DEVICE_ERROR) & ~lower.str.contains(harmless)
    )
