"""Mask what varies between failures of one cause."""

import polars as pl

from opboard.analyse.causes.ops import AS_NAME, SLIGHT_WORDS
from opboard.analyse.causes.regexes import any_of, ascii_only

_LIBRARY = r"(?:torch|numpy|np|jnp|tf|tl|paddle|thunder\.dtypes)\.(?:cuda\.)?|(?:c10|at)::k?|DT_"
_SIZED_DTYPE = r"(?i-u:b?float|q?u?int|complex|bf|fp)\d+(?i-u:x\d|_?e\dm\d[a-z0-9]*(?:_x2)?|_t)?"
_DTYPE = f"(?:{_LIBRARY}|__(?:nv_)?)?" + any_of(
    _SIZED_DTYPE,
    r"[fisu](?:8|16|32|64)",
    r"(?:CUDA|CPU|XPU|MPS)?(?:Complex)?"
    r"(?:Half|Float|Double|BFloat16|Byte|Char|Short|Int|Long|Bool)(?:Type|Tensor)?",
    r"c?(?:half|float|double)|(?:un)?signed char|u?int|long|short|bool_?",
    r"HALF|FLOAT|DOUBLE|BOOL|STRING",
)
_UNIT = r"(?: ?(?:[KMGT]i?B|[Bb]ytes?|[mun]?s|sec(?:ond)?s?|minutes?)|st|nd|rd|th)?"
_NUMBER = rf"(?:\B-)?\b(?:\d+(?:[.,x]\d+)*(?:e[-+]?\d+)?j?{_UNIT}|nanj?|infj?|NaN)\b"
_TEST = r"(?:\b\S+\.py)?(?:\b|::)(?:\w+(?:\.|::))*test_\w+(?:(?:\.|::)\w+)*(?:\[[^\]]*\])?"
_STEP = r"[A-Za-z0-9_.+@~<>-]+"
_PATH = any_of(
    r"\b[a-z0-9]+://[^\s'\x22)]+",
    rf"(?:\b[A-Z]:|{_STEP})?(?:[/\\]+{_STEP}){{2,}}/?",
    rf"(?:{_STEP}/|/)?{_STEP}\.(?:py|cc?|cpp|cuh?|h|hpp|java|go|rs|js|txt|json|pt|npy)\b",
    rf"(?:{_STEP})?/{_STEP}\.[a-z]{{2,4}}\b",
)
_RANDOM_NAME = any_of(
    r"\b0x[0-9a-fA-F]+|0x[0-9a-fA-F]{9,}",
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\btmp\w{8}\b",
    r"\b[a-z][a-z0-9]*(?:[-.][a-z0-9]+)+:\d{2,5}\b",  # a host and port
)
_OP_OF_A_DIALECT = (
    r"\b(?:torch\.ops\.\w+|aten|prims?|_refs|ai\.onnx|com\.microsoft|lax|Tensor)"
    r"(?:(?:\.|::?)\w+(?:-[a-z]+)?)+"
)
_OP = any_of(
    r"\b(?:torch|jnp)\.[a-z_]\w*(?:\.\w+)*",
    r"\b\w+_(?:cuda|cpu|xpu|mps|npu|hip|mlu|musa|hpu)(?:_\w+)?\b",
    r"\b[A-Z]\w+\(-?\d+\)",
    # Kernels and library calls that are named for their ops.
    r"\b(?:(?:triton_[a-z]+|cpp)_fused_|aclnn[A-Z])[A-Za-z0-9_-]*",
)
# A number that names the error, unlike one that measures something.
_BEFORE_CODE = any_of(
    r"(?i-u:(?:\b|exit|return|error)_?code|errno|status|signal|API returns)(?: is|:|=)? ?",
    r"(?:^|: |\b[A-Z]+ |\bwith )[Ee]rror:? ",
    r"Error \[\w+\]: ",
)
_CODE = r"(?:0x[0-9a-fA-F]{1,8}|\d+)(?:[^.0-9a-zA-Z]|\.\s|\.?$)"
_AN_OP_FOLLOWS = r"\b[Oo]p(?:erator|eration)?s?(?: of type| type)?:? \(?"
_OP_NAME = r"(?:[A-Z]\w+|<op>|['`][A-Za-z0-9_.:-]+['`])"

# In order: an earlier rule sees text that a later one would mask.
_RULES = (
    (r"\s\s+|[\n\t]", " "),
    # Advice and figures that follow a well-known error.
    (r"(out of memory)[.:] .*|,? please report a bug to PyTorch| Argument types: .*", "$1"),
    # The signature of a C++ function, between its file and its error.
    (r"^\S+:\d+ [^()]*::[^()]*\(.*?\)(?: const|::<lambda\(\)>| \[with [^\]]*\])* ", ""),
    # A failed internal assertion is known by its file.
    (r"ASSERT FAILED at \x22?(?:[^\s\x22]*[/\\])?(\w+)\.\w+\x22?:\d+", "ASSERT FAILED in $1"),
    (r"(node with name |(?:Operation|node) name: |op_type:)(?:'[^']*'|`[^`]*`|[^\s,)]+)", "$1…"),
    # Letters before an error code hide it from the rules for numbers, until the last rule.
    (rf"({_BEFORE_CODE}-?)({_CODE})", "${1}KEPT$2"),
    (_TEST, "<test>"),
    (rf"{_PATH}(?::\d+)*", "<path>"),
    (_RANDOM_NAME, "<id>"),
    (_OP_OF_A_DIALECT, "<op>"),
    (rf"\b(?:(?:c10|std)::complex|tensor|memref)<[^<>]*>|\b{_DTYPE}\b", "<dtype>"),
    (r"\x22[^\x22]+\x22( not implemented for)", '"<op>"$1'),
    (_OP, "<op>"),
    (rf"_(?:{_SIZED_DTYPE}(\b|_)|(?:half|float|double|bool|[fiu](?:8|16|32|64))\b)", "_<dtype>$1"),
    (rf"({_AN_OP_FOLLOWS}){_OP_NAME}(?:, {_OP_NAME})*", "$1<op>"),
    (r"\b[A-Z]\w*[a-z]\w*( (?:operation|node) with)", "<op>$1"),
    AS_NAME,
    (_NUMBER, "#"),
    (r"_\d+\b", "_#"),
    (r"\b[0-9a-f]{7,}\b|\b[a-z0-9]{32,}\b", "<id>"),
    (r"#(?:\.?,? +#)+|<dtype>(?:, <dtype>)+", "…"),
    (r"KEPT(\d)", "$1"),
)
# It is left out only where three words follow, enough to say what went wrong.
_COMPLAINING_FUNCTION = r"^[a-z_<][A-Za-z0-9_.#<>]*(?:\(\))?: ((?:\S+ ){2}\S)"
# After masking, a number that stands alone is an error code.
_WORD = ascii_only(r"\b(?:0x[0-9a-f]+|\d+)\b|\p{L}+|[<>=!]=| [<>] ")
_MOST_WORDS = 40


def mask(headline: pl.Expr) -> pl.Expr:
    """A headline with a placeholder for each number, address, path, test, op and dtype."""
    # One search for all rules costs less than a single replacement, and nulls cost nothing.
    any_rule = ascii_only(any_of(*(pattern for pattern, _ in _RULES)))
    masked: pl.Expr = pl.when(headline.str.contains(any_rule)).then(headline)
    for pattern, placeholder in _RULES:
        masked = masked.str.replace_all(ascii_only(pattern), placeholder)
    return masked.fill_null(headline)


def mask_own_name(headline: pl.Expr, name: pl.Expr) -> pl.Expr:
    """A headline without its test's name, which need not look like one."""
    is_distinctive = (name.str.len_bytes() > 8) & name.str.contains(r".[^a-z]")
    named = is_distinctive & headline.str.contains(name, literal=True)
    return pl.when(named).then(headline.str.split(name).list.join("test_x")).otherwise(headline)


def signature(title: pl.Expr) -> pl.Expr:
    """The words and comparisons of a masked headline: all that tells its cause from another."""
    text = title.str.replace(_COMPLAINING_FUNCTION, "$1").str.to_lowercase()
    text = text.str.replace_all("<(?:op|dtype|test|path|id)>", " ")
    words = text.str.extract_all(_WORD)
    kept = pl.element().filter(~pl.element().is_in(sorted(SLIGHT_WORDS)))
    # A plural follows its number.
    return words.list.eval(kept.str.strip_suffix("s")).list.head(_MOST_WORDS).list.join(" ")
