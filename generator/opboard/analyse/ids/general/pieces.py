"""Take an id apart into its module, class, function and parameters.

`a.b_test.TestC_param_0_{name='add'}` and `test_d_int8[3-x]` have the module `a.b_test`, the class
`TestC`, the function `d`, the last dtype `int8` and the parameters `{name='add'},3-x`.
"""

import re
from typing import NamedTuple

import polars as pl

from opboard.analyse.ids.dtypes import PLAIN_DTYPE

FUNCTION = ("module", "own_class", "function")

_TYPE_PARAMETER = ", where TypeParam = "  # googletest
_MOST_NUMBERED_OPS = 4
_DTYPE_WORD = "bool|float|double|half"
_VALUE = r"(?i:none|true|false)|s|\d+(?:x\d+)*"  # `s` is the shape of a scalar
_DTYPE = rf"(?:{PLAIN_DTYPE}|{_DTYPE_WORD})"
_LAST_VALUES = rf"(?:_(?:{_VALUE}))*(?:^|_){_DTYPE}(?:_(?:{_DTYPE}|{_VALUE}))*$"
_INNER_DTYPE = r"(?i)(?:b?float|u?int|complex)(?:8|16|32|64|128)|(?:fp|bf)(?:16|32|64)"


class Function(NamedTuple):
    """A test function, with all its cases."""

    function_id: int
    module: str
    own_class: str
    name: str  # without `test` and parameters
    has_dtype: bool
    has_device: bool
    has_backend: bool
    is_call: bool  # named as `MUL_MAT(type=f16)`
    swept: list[str]  # the ops that a parameter runs over


def take_apart(ids: pl.DataFrame) -> pl.DataFrame:
    """Add the columns `FUNCTION`, `parameters`, and the dtypes and check in the name."""
    name, head, bare = pl.col("name"), pl.col("head"), pl.col("bare")
    classes = ids.select("suite", "classname").unique()
    classes = classes.with_columns(
        start=pl.col("classname").str.replace(r"(?s)(?:_param_\d+|[\[({]).*", "")
    )
    starts = classes.select("suite", "start").unique()
    owners = pl.DataFrame(
        [_module_and_class(*start) for start in starts.iter_rows()],
        dict.fromkeys(FUNCTION[:2], pl.String),
        orient="row",
    )
    classes = classes.join(starts.hstack(owners), on=("suite", "start"))
    # absltest joins a case's name to a camel-case function: `testOp144_fmax`.
    has_case = bare.str.contains(r"^test[A-Z][A-Za-z\d]*_.")
    halves = bare.str.splitn("_", 2).struct
    # It also numbers the cases. A few numbers may be as many ops, as in `log2` and `log10`.
    function = pl.col("function")
    unnumbered = function.str.strip_chars_end("0123456789")
    is_numbered = function.n_unique().over(*FUNCTION[:2], unnumbered) > _MOST_NUMBERED_OPS
    return (
        ids.lazy()
        .join(classes.lazy(), on=("suite", "classname"))
        .with_columns(head=name.str.replace(rf"(?s)(?:\[|{_TYPE_PARAMETER}).*", ""))
        .with_columns(  # A sentence keeps its round brackets and slashes.
            head=pl.when(head.str.contains(r"^\w+[({/]"))
            .then(head.str.replace(r"(?s)[({/].*", ""))
            .otherwise(head)
        )
        .with_columns(whole_check=head.str.replace(r"^(?:DISABLED_)?(?:[Tt]est_|Test)?", ""))
        .with_columns(bare=pl.col("whole_check").str.replace(_LAST_VALUES, ""))
        .with_columns(last=pl.col("whole_check").str.strip_prefix(bare))
        .select(
            "row",
            *FUNCTION[:2],
            "whole_check",
            check=bare,
            function=pl.when(has_case).then(halves[0]).otherwise(bare).str.strip_prefix("test"),
            parameters=pl.concat_str(
                pl.when(has_case).then(halves[1]),
                _as_list(name.str.strip_prefix(head)),
                pl.col("classname").str.strip_prefix(pl.col("start")),
                separator=",",
                ignore_nulls=True,
            ),
            is_call=name.str.contains(r"^[A-Z][A-Z\d_]*\("),
            last_dtypes=_joined(pl.col("last").str.extract_all(_DTYPE)),
            dtype_is_word=pl.col("last").str.contains(rf"^[_\d]*(?:{_DTYPE_WORD})[_\d]*$")
            & ~pl.col("last").str.contains(r"[a-z]\d"),
            inner_dtypes=_joined((pl.col("own_class") + head).str.extract_all(_INNER_DTYPE)),
        )
        .collect()
        .with_columns(function=pl.when(is_numbered).then(unnumbered).otherwise(function))
    )


def functions_of(ids: pl.DataFrame) -> pl.DataFrame:
    """A row for each test function, with the fields of `Function`."""
    ends_in_dtype = pl.col("last_dtypes").is_not_null() & ~pl.col("dtype_is_word")
    return (
        ids.group_by("function_id")
        .agg(
            pl.first(*FUNCTION),
            has_dtype=(pl.col("has_dtype") | ends_in_dtype).any(),
            has_device=pl.col("device").is_not_null().any(),
            has_backend=pl.col("executor").is_not_null().any(),
            is_call=pl.col("is_call").any(),
            swept=pl.col("swept").drop_nulls().unique(),
        )
        .sort(FUNCTION)
    )


def _module_and_class(suite: str, classname: str) -> tuple[str, str]:
    # googletest writes `Instance/Class/2`.
    path = re.sub(r"^\w+/(?=[A-Z])|\s*/\d+$", "", classname).replace("::", ".").replace("/", ".")
    module, _, last = path.rpartition(".")
    if not last.lstrip("_")[:1].isupper():
        module, last = path, ""
    if module in {"", "__main__"} and suite != classname:
        module = suite
    return module, last


def _as_list(text: pl.Expr) -> pl.Expr:
    """Parameters as pytest would write them, without the outer brackets."""
    # A type is a dtype however it is spelled, so each gets the key `type`.
    types = text.str.strip_prefix(_TYPE_PARAMETER[:-3]).str.replace_all(r"[<>,]|^ = ", ",type=")
    # OpenVINO writes `/IS=(1.2)_netPRC=f16_trgDev=GPU`.
    keyed = text.str.slice(1).str.replace_all(r"_([A-Za-z]+=)", ",$1")
    return (
        pl.when(text.str.starts_with(_TYPE_PARAMETER))
        .then(types)
        .when(text.str.starts_with("/"))
        .then(keyed)
        .when(text.str.starts_with("["))
        .then(text.str.slice(1).str.strip_suffix("]"))
        .otherwise(text)
    )


def _joined(found: pl.Expr) -> pl.Expr:
    return found.list.join(",").replace("", None)
