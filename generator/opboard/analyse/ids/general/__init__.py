"""Split the ids of any suite, by what the run as a whole shows.

`pieces` takes an id apart, and `parameters` reads its dtypes, device and backend. `suites` decides
which tests belong to a suite of operators, and `subjects` finds the op in each one's function,
class or module. Here that op is weighed against one that a parameter names.
"""

import polars as pl

from opboard.analyse.ids.general.names import Sureness
from opboard.analyse.ids.general.parameters import parameter_ops, read_parameters
from opboard.analyse.ids.general.pieces import functions_of, inner_dtypes, take_apart
from opboard.analyse.ids.general.subjects import find_subjects
from opboard.analyse.ids.general.suites import operator_modules
from opboard.analyse.ids.parts import with_matches
from opboard.analyse.ids.vocabulary import Vocabulary, squashed

_SUBJECTS = pl.Schema(
    {"function_id": pl.UInt64, "name_op": pl.String, "rest": pl.String, "name_sureness": pl.Int8}
)


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The parts of every id."""
    ids, words = read_parameters(take_apart(ids), vocabulary)
    ids = with_matches(ids, parameter_ops(words, vocabulary), "row")
    modules = operator_modules(ids, vocabulary)
    is_chosen = pl.col("module").is_in(modules)
    functions = functions_of(ids if vocabulary.own_ops else ids.filter(is_chosen))
    subjects = pl.DataFrame(find_subjects(functions, modules, vocabulary), _SUBJECTS, orient="row")

    is_listed = pl.col("parameter_sureness") == Sureness.LISTED
    ids = with_matches(ids, subjects, "function_id")
    ids = ids.with_columns(by_parameter=(is_chosen | is_listed) & _parameter_wins())
    ids = ids.with_columns(
        op=pl.when("by_parameter").then("parameter_op").otherwise("name_op"),
        rest=pl.when("by_parameter").then("function").otherwise("rest"),
    )
    has_op = pl.col("op").is_not_null()
    has_dtype = has_op | ~pl.col("dtype_is_word")  # `test_parse_bool` is about something else
    lacks_dtype = has_op & pl.col("dtype").is_null()
    return ids.select(
        "row",
        "op",
        "device",
        "executor",
        check=pl.coalesce("rest", pl.when(has_dtype).then("check"), "whole_check"),
        dtype=pl.coalesce(
            "dtype",
            pl.when(has_dtype).then("last_dtypes"),
            inner_dtypes(pl.when(lacks_dtype).then("own_class") + pl.col("head")),
        ),
    )


def _parameter_wins() -> pl.Expr:
    """Whether a test's op is the one in its parameter rather than the one in its names."""
    sureness = pl.col("parameter_sureness")
    given, named = squashed(pl.col("parameter_op")), squashed(pl.col("name_op"))
    # As in `test_norm[vector_norm]`.
    is_variant = (sureness >= Sureness.PARAMETER) & given.str.ends_with(named)
    # As in `TestMinMax.test_out[max]`, beside `[min]`.
    is_sibling = pl.col("function_id").is_in(pl.col("function_id").filter(given == named).implode())
    is_surer = sureness > pl.col("name_sureness").fill_null(0)
    # `test_add[__iadd__]` is about `add`.
    is_other = (given != named) & ~pl.col("parameter_op").str.starts_with("__")
    return is_surer | ((is_variant | is_sibling) & is_other)
