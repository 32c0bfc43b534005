"""`test_x[a-b-c]`, with the op in a parameter, the class (Kornia) or the function (Triton)."""

import re
from functools import partial

import polars as pl

from opboard.analyse.ids.dtypes import PLAIN_DTYPE
from opboard.analyse.ids.parts import Parts, per_distinct, without_test
from opboard.analyse.ids.sweeps import swept_ops
from opboard.analyse.ids.vocabulary import (
    Vocabulary,
    is_plumbing,
    reads_as_check,
    squash,
    squashed,
    words_of,
)

_LIBRARY = r"(?:torch|np|numpy|jnp|jax\.numpy|tl|tf|mx|xp|cp|paddle|triton\.language)\."
_EXECUTORS = ("eager", "aot_eager", "inductor", "cudagraphs", "onnxrt", "openxla", "tvm", "nvfuser")
# Functions with these words test whatever their class is named for.
_CLASS_CHECK = re.compile(
    r"gradcheck|opcheck|cardinality|noncontiguous|dynamo|autocast|forward|backward|^(?:jit|smoke)$"
)
_MANY_OPS = re.compile(
    r"\b(?:ops?|operators?|unary|binary|elementwise|pointwise|ufuncs?|math|reductions?|kernels)\b"
)
_AFFIXES = r"^Test_?|Tests?$"
# The bits of `signs`: what the parameters hold.
_DEVICE, _DTYPE = 1, 2
_CHECK_FIRST = re.compile(r"(accuracy|correctness|perf)_(.+)")


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    name, function = pl.col("name"), pl.col("function")
    ids = ids.filter(name.str.ends_with("]"), name.str.contains("[", literal=True))
    if ids.is_empty():
        return ids
    halves = without_test(name).str.strip_suffix("]").str.splitn("[", 2).struct
    ids = ids.with_columns(function=halves[0], values=halves[1])
    ids = ids.join(_read_values(ids["values"].unique(), vocabulary), on="values", how="left")
    ids = ids.with_columns(pl.col("named").fill_null(""), pl.col("signs").fill_null(0))
    # Triton's language tests are op tests, whether or not they take a dtype.
    is_triton = pl.col("classname").str.contains(r"(?:^|unit\.)language\.test_\w+$")
    ids = ids.with_columns(signs=pl.when(is_triton).then(_DTYPE).otherwise("signs"))
    # With no device, dtype or op in sight, a test needs no closer look.
    is_likely = (
        (pl.col("signs") > 0)
        | squashed(function).is_in(vocabulary.plain_keys)
        | pl.lit(bool(vocabulary.own_ops))
    )
    by = ("classname", "function", "named", "signs")
    found = per_distinct(ids.filter(is_likely), by, partial(_split_id, vocabulary), ("check", "op"))
    ids = pl.concat([found, ids.filter(~is_likely).with_columns(check=function)], how="diagonal")
    # What one test shows of its class or its function holds for the others.
    op = pl.col("op").replace("", None)
    subject = pl.col("classname").str.replace(r"^.*\.", "").str.replace_all(_AFFIXES, "")
    is_op_class = (op == subject).any().over("classname")
    is_op_function = op.is_null() & (op == function).any().over("classname", "function")
    ids = ids.with_columns(
        op=pl.coalesce(op, pl.when(is_op_class).then(subject).when(is_op_function).then(function)),
        check=pl.when(is_op_class | ~is_op_function).then("check"),
    )
    return _with_swept_ops(ids, vocabulary)


def _with_swept_ops(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """A parameter that runs over ops beats the guess that an unknown function names one."""
    op, function = pl.col("op"), pl.col("function")
    is_guess = (op == function) & ~squashed(function).is_in(vocabulary.any_keys)
    swept = pl.when(op.is_null() | is_guess).then("swept")
    bare = ids.with_columns(pl.col("values").str.replace_all(f"(^|-){_LIBRARY}", "$1"))
    return ids.join(swept_ops(bare, vocabulary), on="row", how="left").with_columns(
        op=pl.coalesce(swept, op), check=pl.when(swept.is_null()).then("check").otherwise(function)
    )


def _read_values(values: pl.Series, vocabulary: Vocabulary) -> pl.DataFrame:
    """For the lists of parameters that have any: device, dtypes, executor and an op's name."""
    value = pl.col("value")
    bare = value.str.replace(rf"^{_LIBRARY}", "")
    executors = [*_EXECUTORS, *(named.name for named in vocabulary.settings.backends)]
    is_device = value.str.replace(r":\d+$", "").str.to_lowercase().is_in(vocabulary.devices)
    is_dtype = value.str.contains(
        rf"^(?:(?:{_LIBRARY})?(?:{PLAIN_DTYPE}|half|f16|f32|f64)"
        rf"|{_LIBRARY}(?:c?float|c?double|int|long|bool_))$"
    )
    tokens = values.to_frame().with_columns(token=pl.col("values").str.split("-")).explode("token")
    meanings = (
        tokens.select(pl.col("token").unique())
        .with_columns(value=pl.col("token").str.replace_all(r"^<class '|'>$|^[a-z_]+=", ""))
        .select(
            "token",
            device=pl.when(is_device).then(value),
            dtype=pl.when(is_dtype).then(bare),
            executor=pl.when(value.is_in(executors), ~is_device).then(value),
            named=pl.when(squashed(bare).is_in(vocabulary.any_keys), ~is_dtype).then(bare),
            # pytest writes `dtype0` for a dtype that it cannot name.
            signs=is_device * _DEVICE + (is_dtype | value.str.contains(r"dtypes?\d+$")) * _DTYPE,
        )
        .filter((pl.col("signs") > 0) | pl.coalesce("executor", "named").is_not_null())
    )
    return (
        tokens.join(meanings, on="token", maintain_order="left")
        .group_by("values")
        .agg(
            pl.col("device", "executor", "named").drop_nulls().first(),
            pl.col("dtype").drop_nulls(),
            pl.col("signs").bitwise_or(),
        )
        .with_columns(pl.col("dtype").list.join(","))
    )


def _split_id(
    vocabulary: Vocabulary, classname: str, function: str, named: str, signs: int
) -> Parts:
    module, _, last = classname.rpartition(".")
    if not last[:1].isupper():
        module, last = classname, ""
    subject = re.sub(_AFFIXES, "", last)
    if vocabulary.is_own_op(named):
        return Parts(function, named)
    if vocabulary.is_own_op(subject) or (signs and vocabulary.is_op(subject)):
        return Parts(function, subject)
    if vocabulary.is_own_op(function):
        return Parts(op=function)
    folders = module.split(".")[1:]
    is_library = "core" in folders or any(map(is_plumbing, folders or [module]))
    is_one_thing = subject and not (is_library or is_plumbing(subject) or _has_many_ops(subject))
    names_module = squash(module).endswith(squash(f"test{subject}"))
    is_hinted = names_module or _CLASS_CHECK.search(function)
    if is_one_thing and (signs == _DEVICE | _DTYPE or (signs and is_hinted)):
        return Parts(function, subject)
    runs_over_ops = _has_many_ops(f"{subject}_{function}") or reads_as_check(function)
    if named and signs and runs_over_ops and not vocabulary.is_op(function):
        return Parts(function, named)
    return _op_in_function(vocabulary, function, signs, is_free=not (subject or is_library))


def _op_in_function(vocabulary: Vocabulary, function: str, signs: int, *, is_free: bool) -> Parts:
    """A known op needs little more to count; an unknown one needs a dtype and no class."""
    # `test_add[1-2-3]` may test a calculator.
    if vocabulary.is_plainly_op(function) and (signs or (is_free and len(function) > 5)):
        return Parts(op=function)
    if not (is_free and signs & _DTYPE):
        return Parts(function)
    if match := _CHECK_FIRST.fullmatch(function):
        return Parts(*match.groups())
    if vocabulary.is_op(function) or not (is_plumbing(function) or reads_as_check(function)):
        return Parts(op=function)
    return Parts(function)


def _has_many_ops(name: str) -> bool:
    return bool(_MANY_OPS.search(" ".join(words_of(name))))
