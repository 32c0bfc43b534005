"""Take an id apart into its module, class, function and parameters.

`a.b_test.TestC_param_0_{name='add'}` and `test_d_int8[3-x]` have the module `a.b_test`, the class
`TestC`, the function `d`, the last dtype `int8` and the parameters `{name='add'},3-x`.
"""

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
# Of a kernel's class, as in `F32_VADD__SSE_X4` and `ADD_ND_QS8`.
_CLASS_DTYPE = r"(?:^|_)((?:B?F|Q?[SU])(?:8|16|32|64))(?:_|$)"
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
    parameter_ops: list[str]  # the ops that a parameter runs over


def take_apart(ids: pl.DataFrame) -> pl.DataFrame:
    """Each `row` with the columns `FUNCTION`, `function_id`, `parameters` and those of `_heads`."""
    name = pl.col("punctuated")  # null for a bare name, which the steps for parameters pass over
    ids = ids.with_columns(punctuated=_only(pl.col("name"), r"[\[({/,]"))
    # A sentence keeps its brackets and slashes, unless it ends in square ones.
    head = pl.coalesce(
        _only(name, r"^\w+[({/]").str.replace(r"(?s)[({/].*", ""),
        _only(name, _TYPE_PARAMETER).str.split(_TYPE_PARAMETER).list.first(),
        _only(name, r"^\[|^[^\[]* [^\[]*\[.*[^\]]$"),
        name.str.splitn("[", 2).struct[0],
        "name",
    )
    is_call = name.str.contains(r"^[A-Z][A-Z\d_]*\(").fill_null(value=False)
    ids = ids.with_columns(head=head, is_call=is_call)
    ids = ids.join(_classes(ids), on=("suite", "classname"))
    if 2 * ids.select(pl.col("head").approx_n_unique()).item() < ids.height:
        ids = ids.join(_heads(ids.select(pl.col("head").unique())), on="head")
    else:
        ids = _heads(ids)
    own = _as_list(name.str.strip_prefix(pl.col("head")))
    parameters = pl.concat_str("case", own, "class_parameters", separator=",", ignore_nulls=True)
    ids = _without_case_numbers(ids.with_columns(parameters=parameters))
    return ids.with_columns(function_id=ids.select(FUNCTION).hash_rows())


def inner_dtypes(name: pl.Expr) -> pl.Expr:
    """The dtypes anywhere in a name, as in `TestFP16Add`."""
    return _joined(_only(name, _INNER_DTYPE).str.extract_all(_INNER_DTYPE))


def _classes(ids: pl.DataFrame) -> pl.DataFrame:
    """Each `suite` and `classname` with its `module`, `own_class` and `class_parameters`."""
    classname, start, path, last = map(pl.col, ("classname", "start", "path", "last"))
    is_class = last.str.contains(r"^_*[A-Z]")
    module = (
        pl.when(is_class).then(path.str.strip_suffix(last).str.strip_suffix(".")).otherwise(path)
    )
    # What follows two underscores in a kernel's class is its variant.
    dtype = pl.when(is_class).then(last.str.extract(_CLASS_DTYPE))
    own_class = (
        pl.when(dtype.is_null())
        .then(last)
        .otherwise(last.str.replace_all(rf"{_CLASS_DTYPE}|__.*", ""))
    )
    is_unknown = module.is_in(["", "__main__"]) & (pl.col("suite") != classname)
    return (
        ids.select("suite", "classname")
        .unique()
        .with_columns(start=classname.str.replace(r"(?s)(?:_param_\d+|[\[({]).*", ""))
        # googletest writes `Instance/Class/2`.
        .with_columns(path=start.str.replace_all(r"^\w+/([A-Z])|\s*/\d+$", "$1"))
        .with_columns(path=path.str.replace_all("::|/", "."))
        .with_columns(last=path.str.split(".").list.last())
        .select(
            "suite",
            "classname",
            module=pl.when(is_unknown).then("suite").otherwise(module),
            own_class=pl.when(is_class).then(own_class).otherwise(pl.lit("")),
            class_parameters=pl.coalesce(
                "type=" + dtype, classname.str.strip_prefix(start).replace("", None)
            ),
        )
    )


def _heads(ids: pl.DataFrame) -> pl.DataFrame:
    """Add what `head`, a name without its parameters, holds.

    That is a `function`, maybe a `case`, and `last_dtypes`. `check` is the head without `test_`
    and these dtypes, and `whole_check` keeps them, for where `dtype_is_word` such as `bool`.
    """
    whole, check, last = pl.col("whole_check"), pl.col("check"), pl.col("last")
    head = pl.col("head").str.strip_prefix("DISABLED_")
    capitalised = pl.when(head.str.starts_with("Test")).then(head).str.replace("^Test_?", "")
    # absltest joins a case's name to a camel-case function: `testOp144_fmax`.
    halves = _only(check, r"^test[A-Z][A-Za-z\d]*_.").str.splitn("_", 2).struct
    return (
        ids.with_columns(whole_check=pl.coalesce(capitalised, head.str.strip_prefix("test_")))
        .with_columns(last=_only(whole, _DTYPE).str.extract(_LAST_VALUES, 0))
        .with_columns(check=whole.str.strip_suffix(last.fill_null("")))
        .with_columns(
            function=halves[0].fill_null(check).str.strip_prefix("test"),
            case=halves[1],
            last_dtypes=_joined(last.str.extract_all(_DTYPE)),
            dtype_is_word=last.str.contains(rf"^_?(?:{_DTYPE_WORD})(?:_\d+)*$").fill_null(
                value=False
            ),
        )
    )


def _without_case_numbers(ids: pl.DataFrame) -> pl.DataFrame:
    """Absltest numbers a function's cases from 0. But `log2` and `log10` are two ops."""
    function, bare = pl.col("function"), pl.col("function").str.strip_chars_end("0123456789")
    is_first = function.str.contains(r"[A-Za-z]{2}0\d*$")  # `i0` is an op too
    numbered = (
        ids.filter(function != bare)
        .group_by(*FUNCTION[:2], bare.alias("bare"))
        .agg("row", is_numbered=is_first.any() | (function.n_unique() > _MOST_NUMBERED_OPS))
        .filter("is_numbered")
    )
    is_numbered = pl.col("row").is_in(numbered["row"].explode().implode())
    return ids.with_columns(function=pl.when(is_numbered).then(bare).otherwise(function))


def _only(text: pl.Expr, pattern: str) -> pl.Expr:
    """The texts that hold a pattern, and null for the rest, which later steps then pass over."""
    return pl.when(text.str.contains(pattern)).then(text)


def functions_of(ids: pl.DataFrame) -> list[Function]:
    """The test functions of ids whose parameters were read, in a fixed order."""
    ends_in_dtype = pl.col("last_dtypes").is_not_null() & ~pl.col("dtype_is_word")
    functions = (
        ids.group_by("function_id")
        .agg(
            pl.first(*FUNCTION),
            has_dtype=(pl.col("has_dtype") | ends_in_dtype).any(),
            has_device=pl.col("device").is_not_null().any(),
            has_backend=pl.col("executor").is_not_null().any(),
            is_call=pl.col("is_call").any(),
            parameter_ops=pl.col("parameter_op").drop_nulls().unique(),
        )
        .sort(FUNCTION)
    )
    return list(map(Function._make, functions.iter_rows()))


def _as_list(text: pl.Expr) -> pl.Expr:
    """Parameters as pytest would write them, without the outer brackets."""
    # A type is a dtype however it is spelled, so each gets the key `type`.
    types = _only(text, f"^{_TYPE_PARAMETER}").str.strip_prefix(_TYPE_PARAMETER[:-3])
    return pl.coalesce(
        types.str.replace_all(r"[<>,]|^ = ", ",type="),
        # OpenVINO writes `/IS=(1.2)_netPRC=f16_trgDev=GPU`.
        _only(text, "^/").str.replace_all(r"^/|_([A-Za-z]+=)", ",$1"),
        text.str.strip_prefix("[").str.strip_suffix("]"),
    )


def _joined(found: pl.Expr) -> pl.Expr:
    return found.list.join(",").replace("", None)
