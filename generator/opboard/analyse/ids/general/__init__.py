"""Split the ids of any suite, by what the run as a whole shows.

`pieces` takes an id apart, and `parameters` reads its dtypes, device and backend. `suites` decides
which tests belong to a suite of operators, and `subjects` finds the op in each one's function,
class or module. Here a parameter that runs over ops is weighed against that.
"""

import polars as pl

from opboard.analyse.ids.general.parameters import read_parameters, sweeps
from opboard.analyse.ids.general.pieces import FUNCTION, functions_of, take_apart
from opboard.analyse.ids.general.subjects import Sureness, find_subjects
from opboard.analyse.ids.general.suites import in_operator_suites
from opboard.analyse.ids.vocabulary import Vocabulary

_SUBJECTS = pl.Schema(
    {"function_id": pl.UInt32, "named": pl.String, "rest": pl.String, "sureness": pl.Int8}
)


def split(ids: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """The parts of every id."""
    ids = take_apart(ids).with_columns(function_id=pl.col("row").min().over(FUNCTION))
    ids, words = read_parameters(ids, vocabulary)
    ids = ids.join(sweeps(words, vocabulary), on="row", how="left")
    functions = functions_of(ids)
    chosen = in_operator_suites(functions, vocabulary)
    subjects = find_subjects(functions if vocabulary.own_ops else chosen, chosen, vocabulary)
    ids = ids.join(pl.DataFrame(subjects, _SUBJECTS, orient="row"), on="function_id", how="left")

    is_chosen = pl.col("function_id").is_in(chosen["function_id"].implode())
    sweep = pl.col("sweep_sureness")
    is_swept = (is_chosen | (sweep == Sureness.LISTED)) & (sweep > pl.col("sureness").fill_null(0))
    op = pl.when(is_swept).then("swept").otherwise("named")
    # `test_parse_bool` is about something else.
    has_dtype = op.is_not_null() | ~pl.col("dtype_is_word")
    check = pl.when(has_dtype).then("check").otherwise("whole_check")
    return ids.select(
        "row",
        "device",
        "executor",
        op=_one_spelling(op),
        check=pl.when(is_swept).then("function").otherwise(pl.coalesce("rest", check)),
        dtype=pl.coalesce(
            "dtype",
            pl.when(has_dtype).then("last_dtypes"),
            pl.when(op.is_not_null()).then("inner_dtypes"),
        ),
    )


def _one_spelling(op: pl.Expr) -> pl.Expr:
    """`LogExpit` as `log_expit` where another test of the package writes that: one op, one page."""
    key = op.str.to_lowercase().str.replace_all(r"\B_\B", "")
    package = pl.col("module").str.replace(r"(?s)(?:^[^.]*$|\..*)", "")
    return op.max().over(package, key)
