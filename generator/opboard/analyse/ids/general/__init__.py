"""Split the ids of any suite, by what the run as a whole shows.

`pieces` takes an id apart, and `parameters` reads its dtypes, device and backend. `suites` decides
which tests belong to a suite of operators, and `subjects` finds the op in each one's function,
class or module. Here a parameter that runs over ops is weighed against that.
"""

import polars as pl

from opboard.analyse.ids.general.names import Sureness
from opboard.analyse.ids.general.parameters import read_parameters, sweeps
from opboard.analyse.ids.general.pieces import functions_of, inner_dtypes, take_apart
from opboard.analyse.ids.general.subjects import find_subjects
from opboard.analyse.ids.general.suites import operator_modules
from opboard.analyse.ids.vocabulary import Vocabulary

_SUBJECTS = pl.Schema(
    {"function_id": pl.UInt64, "named": pl.String, "rest": pl.String, "sureness": pl.Int8}
)


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The parts of every id."""
    ids, words = read_parameters(take_apart(ids), vocabulary)
    ids = ids.join(sweeps(words, vocabulary), on="row", how="left")
    modules = operator_modules(ids, vocabulary)
    is_chosen = pl.col("module").is_in(modules)
    functions = functions_of(ids if vocabulary.own_ops else ids.filter(is_chosen))
    subjects = pl.DataFrame(find_subjects(functions, modules, vocabulary), _SUBJECTS, orient="row")

    sweep, op = pl.col("sweep_sureness"), pl.col("op")
    is_swept = (is_chosen | (sweep == Sureness.LISTED)) & (sweep > pl.col("sureness").fill_null(0))
    ids = ids.join(subjects, on="function_id", how="left").with_columns(
        op=pl.when(is_swept).then("swept").otherwise("named"),
        rest=pl.when(is_swept).then("function").otherwise("rest"),
    )
    # `test_parse_bool` is about something else.
    has_dtype = op.is_not_null() | ~pl.col("dtype_is_word")
    lacks_dtype = op.is_not_null() & pl.col("dtype").is_null()
    return _with_one_spelling(ids).select(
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


def _with_one_spelling(ids: pl.DataFrame) -> pl.DataFrame:
    """`LogExpit` as `log_expit` where another test of the package writes that: one op, one page."""
    op = pl.col("op")
    key = op.str.to_lowercase().str.replace_all(r"\B_\B", "")
    package = pl.col("module").str.replace(r"(?s)(?:^[^.]*$|\..*)", "")
    spellings = ids.select("module", "op").drop_nulls().unique()
    others = spellings.with_columns(usual=op.max().over(package, key)).filter(op != pl.col("usual"))
    if others.is_empty():
        return ids
    return ids.join(others, on=("module", "op"), how="left").with_columns(
        op=pl.coalesce("usual", op)
    )
