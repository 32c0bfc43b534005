"""Read what a test's parameters name: dtypes, a device, a backend, an op."""

import polars as pl

from opboard.analyse.backends.path_names import ENGINES
from opboard.analyse.ids.dtypes import DTYPE_SPELLINGS, PLAIN_DTYPE
from opboard.analyse.ids.general.names import Sureness
from opboard.analyse.ids.parts import with_matches
from opboard.analyse.ids.vocabulary import Vocabulary, squashed, word_set

# `add`, `fn=ttnn.add`, `name='add'`, `<ufunc 'add'>`, `<class 'numpy.int16'>` or `polars[lazy]`.
_PARAMETER = (
    r"""^[ '"\[]*(?:(?<key>\w+)=)?[ '"\[]*(?:<[a-z]+ '?|in function |struct |class )?"""
    r"(?<value>(?:(?:un)?signed |long )*[A-Za-z_][\w.:]*(?:\[[a-z]\w*\])?)"
    r"""(?: at 0x\w+)?[ '"\]>]*$"""
)
_BARE_DTYPE = rf"(?i)^(?:{PLAIN_DTYPE}|half|f16|f32|f64|bfloat[48]_b|[it]?q\d_\w{{1,3}}|mxfp4)$"
_DTYPE_KEY = r"(?i)type|prc$|precision$|^et$"
_OP_KEY = r"(?i)(?:^|_)(?:op|operator|operation|fn|f|u?func|function|name)$"
# Constants, and the placeholders that pytest makes of an argument's name.
_NO_NAME = (
    r"(?i)^(?:none|true|false|nan|inf|_param_\d+_|x\d*"
    r"|\w*(?:arg|shape|chunk|size|param|input|value|dim|axe|axi|data|expected)s?\d+)$"
)
_MANY_OPS = 5  # fewer may be an option of something else, such as a layer's activation
_MANY_FUNCTIONS = 8
_ALIKE = ("module", "ending", "place")
_PLACE = ("function_id", "place")


def read_parameters(ids: pl.DataFrame, vocabulary: Vocabulary) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ids with `dtype`, `has_dtype`, `device` and `executor`, and their other words.

    A word has a `value`, and a `place`: its key, or else its number among the id's words.
    """
    tokens = (
        ids.select(pl.col("parameters").unique())
        .with_columns(token=pl.col("parameters").str.extract_all(r"[^-,(){}]*[A-Za-z][^-,(){}]*"))
        .explode("token")
    )
    meanings = _meanings(tokens["token"].drop_nulls().unique(), vocabulary)
    tokens = tokens.join(meanings, on="token", maintain_order="left")
    found = tokens.group_by("parameters").agg(
        pl.col("dtype").drop_nulls(),
        pl.col("device").drop_nulls().first(),
        pl.col("has_dtype").any(),
    )
    found = found.with_columns(pl.col("dtype").list.join(",").replace("", None))
    ids = with_matches(ids, found, "parameters")

    number = pl.int_range(pl.len()).over("parameters").cast(pl.String)
    words = tokens.filter("is_word").select("parameters", "value", place=pl.coalesce("key", number))
    words = ids.select("row", "function_id", "module", "function", "parameters", "device").join(
        words, on="parameters"
    )
    backends = _backends(words, ids["function_id"].n_unique(), vocabulary)
    executors = backends.group_by("row").agg(executor=pl.col("value").sort_by("rank").first())
    return (
        with_matches(ids, executors, "row"),
        words.join(backends, on=("row", "place"), how="anti"),
    )


def parameter_ops(words: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The `parameter_op` of each `row` whose function has a parameter that runs over ops.

    Many of its values are known ops, which shows that the others are ops too.
    """
    value, op, known = pl.col("value"), pl.col("op"), pl.col("known")

    def is_op(name: pl.Expr) -> pl.Expr:
        return squashed(name).is_in(vocabulary.op_keys) | name.str.contains(r"^__\w+__$")

    is_listed = squashed(value).is_in(vocabulary.own_keys)
    # pytest numbers ids that would be equal: `invert0`, `invert1`.
    unnumbered = op.str.replace(r"_?\d$", "")
    is_numbered = ~is_op(op) & is_op(unnumbered) & (pl.len().over(*_PLACE, unnumbered) > 1)
    values = (
        words.unique((*_PLACE, "value"))
        .select(*_PLACE, "value", "module", ending=pl.col("function").str.replace(r"^.*_", ""))
        .with_columns(op=pl.when(is_listed).then(value).otherwise(value.str.replace(r"^.*\.", "")))
        .with_columns(op=pl.when(is_numbered).then(unnumbered).otherwise(op))
        .with_columns(known=is_op(op), listed=is_listed)
    )
    is_keyed = pl.col("place").str.contains(_OP_KEY)
    share, ops = pl.col("share"), pl.col("ops")
    runs_over_ops = (share >= 1 / 2) | ((share >= 1 / 3) & (ops >= 2 * _MANY_OPS))
    # `test_info_signature[dtypes]`, where the module's other `*_signature` run over many ops.
    is_like_others = (runs_over_ops & (ops >= _MANY_OPS)).mean().over(_ALIKE) > 0.7
    places = (
        values.group_by(*_PLACE, "module", "ending")
        .agg(
            pl.col("listed").any(),
            share=known.mean(),
            ops=op.filter(squashed(op).is_in(vocabulary.op_keys)).n_unique(),
            plain=squashed(op).is_in(vocabulary.plain_keys).any(),
            dunders=op.str.starts_with("__").sum(),
        )
        .filter(runs_over_ops | is_like_others | (is_keyed & (ops > 0)) | pl.col("listed"))
        .with_columns(
            parameter_sureness=pl.when("listed")
            .then(Sureness.LISTED)
            .when(is_keyed)
            .then(Sureness.KEYED)
            .when(ops >= _MANY_OPS)
            .then(Sureness.MANY_PARAMETERS)
            .when(pl.col("plain") | (pl.col("dunders") > 0))
            .then(Sureness.PARAMETER)
            .otherwise(Sureness.EVERYDAY_PARAMETER)
        )
        # Of `__add__-__radd__-add`, the last is the plainest. Other ties go to the first.
        .with_columns(is_plainest=(ops >= _MANY_OPS) & (pl.col("dunders") == 0))
        .sort(
            "parameter_sureness",
            "ops",
            "is_plainest",
            "place",
            descending=[True, True, True, False],
        )
        .unique("function_id", keep="first")
    )
    names = values.join(places.select(*_PLACE, "parameter_sureness"), on=_PLACE)
    found = words.join(names, on=(*_PLACE, "value"))
    return found.group_by("row").agg(pl.min("parameter_sureness"), parameter_op=pl.min("op"))


def _meanings(tokens: pl.Series, vocabulary: Vocabulary) -> pl.DataFrame:
    """For each parameter that is a name: its `key` and `value`, and what it stands for."""
    key, value, bare = pl.col("key").fill_null(""), pl.col("value"), pl.col("bare")
    is_spelling = bare.str.to_lowercase().str.replace_all(" ", "_").is_in(DTYPE_SPELLINGS)
    is_dtype = bare.str.contains(_BARE_DTYPE) | (
        is_spelling & ((bare != value) | key.str.contains(_DTYPE_KEY))
    )
    # `cuda:0`, or Caffe's `GPUDevice`.
    device = bare.str.strip_suffix("Device")
    is_device = device.str.replace(r":\d+$", "").str.to_lowercase().is_in(vocabulary.devices)
    # pytest writes `dtype0` for a dtype that it cannot name. `i8` is one too, of either width.
    has_dtype = is_dtype | value.str.contains(
        r"(?:dtypes?|\bdt|_dt)\d+$|^(?:[fiu][248]|u1|c8|c16)$"
    )
    return (
        tokens.to_frame()
        .with_columns(pl.col("token").str.extract_groups(_PARAMETER).struct.unnest())
        .drop_nulls("value")
        .with_columns(bare=value.str.replace(r"^.*(?:\.|::)", ""))
        .with_columns(
            dtype=pl.when(is_dtype).then(bare),
            device=pl.when(is_device).then(device),
            has_dtype=has_dtype,
            is_word=~(has_dtype | is_device | value.str.contains(_NO_NAME)),
        )
    )


def _backends(words: pl.DataFrame, functions: int, vocabulary: Vocabulary) -> pl.DataFrame:
    """The words that are backends, each with a `rank` that is lowest for the surest."""
    value, known = pl.col("value"), pl.col("known")
    listed = value.is_in([backend.name for backend in vocabulary.settings.backends])
    library = value.str.replace(r"\[.*", "").str.to_lowercase()
    values = (
        words.group_by(*_PLACE, "value")
        .agg(has_device=pl.col("device").is_not_null().any())
        .with_columns(known=library.is_in([*ENGINES, *word_set("backends")]))
        .with_columns(
            among_known=known.mean().over(_PLACE) > 0.6,
            spread=pl.col("function_id").n_unique().over(value) / functions,
        )
    )
    # An option, such as `mean`, `reflect` or pytest's `shape0`, may be as widely spread.
    may_be_backend = known | ~(
        squashed(value).is_in(vocabulary.any_keys | vocabulary.case_words)
        | value.str.contains(r"[a-z]\d+$|_.*_")
    )
    is_common = may_be_backend & (pl.col("spread") > 0.5) & (functions >= _MANY_FUNCTIONS)
    is_usual = is_common | (may_be_backend & (pl.col("spread") > 0.2))
    is_spread = is_usual & is_common.any().over(_PLACE) & (is_usual.sum().over(_PLACE) > 1)
    # One `[numpy]` in a whole run is more likely something to import.
    has_company = (value.filter(known).n_unique() > 1) | pl.col("has_device") | is_common
    is_known = (pl.col("among_known") & may_be_backend & has_company) | (known & is_common)
    rank = pl.when(listed).then(0).when(is_known).then(1).when(is_spread).then(2)
    # What is a backend of one function is one of all.
    ranked = values.with_columns(rank=rank).with_columns(pl.min("rank").over(value))
    ranked = ranked.drop_nulls("rank")
    return words.join(ranked, on=(*_PLACE, "value")).sort("place")
