"""How each testing library words a failed comparison of numbers.

A pattern matches one comparison. Its groups are named after what they hold:

- `abs`, `rel`: the greatest differences. If absent, they follow from `actual` and `expected`.
- `atol`, `rtol`: the tolerances.
- `differing`, `elements`: how many elements differ, and of how many.
- `non_finite`: any text, if the library says that NaN or infinity is involved.

`implied` works out any of these from other groups.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from opboard.analyse.causes.regexes import any_of

UNSIGNED = r"(?:[0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?|nan|inf)"
_NUMBER = rf"[-+]?{UNSIGNED}"
_VALUE = rf"\(?{_NUMBER}(?:[-+]{UNSIGNED})?j?\)?"
# Some reports join a message's lines, or spell the line ends out.
_GAP = r"(?:[ \t\n]|\\n)+"
# A number that is followed by anything else may have been cut short.
_END = rf"(?:{_GAP}|['\x22]|$)"
_LINE = r"[^\n]*"
_ANYTHING = r"(?s:.*?)"

_COUNT = r"Mismatched elements: (?<differing>[0-9]+) / (?<elements>[0-9]+)"
_TORCH_COUNT = rf"(?:{_COUNT}(?: \([0-9.]+%\))?{_GAP})?"
_TORCH_INDEX = r"(?: at (?:index )?(?:\([0-9, ]*\)|[0-9]+))?"
_TORCH_ABS = rf"(?:Greatest a|A)bsolute difference: <abs>{_TORCH_INDEX}"
_TORCH_REL = rf"(?:Greatest r|R)elative difference: <rel>{_TORCH_INDEX}"
_NUMPY_HEADER = any_of(
    r"Not equal to tolerance rtol=<rtol>, atol=<atol>",
    r"Arrays are not almost equal to (?<decimals>[0-9]+) decimals",
    r"(?:Arrays|Items) are not (?<exact>equal)",
)
_NUMPY_BODY = any_of(
    rf"(?:{_COUNT}{_ANYTHING})?Max absolute difference(?: among violations)?: <abs>{_END}"
    rf"(?:Max relative difference(?: among violations)?: <rel>{_END})?"
    r"(?:(?:ACTUAL|x): array\([^)]*\)\s+(?:DESIRED|y): array\(\[(?<printed>[-+0-9.e,\s\[\]]+)\])?",
    r"(?<non_finite>nan|inf) (?:location|values) mismatch",
    rf"ACTUAL: (?:np\.[a-z0-9]+)?<actual>{_GAP}DESIRED: (?:np\.[a-z0-9]+)?<expected>{_END}",
)


class Producer(NamedTuple):
    hint: str  # every match contains this pattern, which is much quicker to look for
    pattern: str  # `<name>` is short for a group that holds a number
    implied: Mapping[str, pl.Expr] = {}

    @property
    def regex(self) -> str:
        def group(name: re.Match[str]) -> str:
            return f"(?{name[0]}{_VALUE if name[1] in {'actual', 'expected'} else _NUMBER})"

        return re.sub(r"(?<!\(\?)<(\w+)>", group, self.pattern)


def number(group: str) -> pl.Expr:
    return pl.col(group).cast(pl.Float64, strict=False)


def _numpy_rel() -> pl.Expr:
    """The relative difference, which is infinite if an element that should be zero failed.

    NumPy leaves such elements out of its own figure. One has failed if that figure is within the
    tolerance, or too small to account for the absolute one at the largest of the expected values.
    """
    printed = pl.col("printed")
    values = printed.str.extract_all(UNSIGNED).cast(pl.List(pl.Float64), strict=False)
    largest = pl.when(~printed.str.contains("...", literal=True)).then(values.list.max())
    hides_zero = (number("rel") <= number("rtol")) | (number("abs") > 2 * number("rel") * largest)
    return pl.when(hides_zero).then(float("inf")).otherwise(number("rel"))


_ZERO_IF_EXACT = pl.when(pl.col("exact").is_not_null()).then(0.0)
# googletest allows four units in the last place, and prints a float with at most nine digits.
_IS_DOUBLE = pl.any_horizontal(pl.col("actual", "expected").str.contains(r"[1-9](?:\.?[0-9]){9}"))
_FOUR_ULPS = pl.when(_IS_DOUBLE).then(4 * 2.0**-52).otherwise(4 * 2.0**-23)
# EXPECT_EQ words its failures in the same way, for integers that may be counts or codes.
_HAS_FLOAT = pl.col("text").str.contains(r"[0-9][.e]|(?m:nan$|inf$)")

PRODUCERS = {
    "torch.testing": Producer(
        r" allowed\)",
        rf"{_TORCH_COUNT}{_TORCH_ABS} \(up to <atol> allowed\)"
        rf"(?:{_GAP}{_TORCH_REL} \(up to <rtol> allowed\))?",
    ),
    "torch.testing, exact": Producer(
        r"are not equal!",
        rf"are not (?<exact>equal)!{_GAP}(?:Expected {_LINE}{_GAP})?"
        rf"{_TORCH_COUNT}{_TORCH_ABS}{_GAP}{_TORCH_REL}{_END}",
        {"atol": _ZERO_IF_EXACT, "rtol": _ZERO_IF_EXACT},
    ),
    "older torch.testing": Producer(
        r"The greatest difference was",
        r"With rtol=<rtol> and atol=<atol>, found <differing> element\(s\) \(out of <elements>\) "
        r"[^\n]*?\(including (?:0|(?<non_finite>[0-9]+)) nan comparisons\)\. "
        r"The greatest difference was <abs> \(<actual> vs\. <expected>\)",
    ),
    "older torch.testing, scalars": Producer(
        r"the allowed difference with",
        r"<actual> and <expected> gives a difference of <abs>, "
        r"but the allowed difference with rtol=<rtol> and atol=<atol> is",
    ),
    "numpy.testing": Producer(
        r"Max absolute difference|(?:location|values) mismatch|DESIRED: ",
        f"{_NUMPY_HEADER}{_ANYTHING}{_NUMPY_BODY}",
        {
            "rel": _numpy_rel(),
            "atol": pl.coalesce(number("atol"), 1.5 * 10 ** -number("decimals"), _ZERO_IF_EXACT),
            "rtol": pl.coalesce(number("rtol"), _ZERO_IF_EXACT),
        },
    ),
    "pytest.approx": Producer(
        r" ± ",
        rf"(?:{_COUNT}:{_ANYTHING})?(?:assert|Obtained:|\|) <actual>"
        rf"(?: ==|{_GAP}Expected:| +\|) <expected> ± <atol>{_END}",
    ),
    "pytest.approx, with its table cut": Producer(
        r"Full output truncated",
        rf"{_COUNT}:{_GAP}Max absolute difference: <abs>{_GAP}Max relative difference: <rel>{_END}",
    ),
    "assert, with NaN or infinity": Producer(
        r"assert -?(?:nan|inf) ==",
        r"assert -?(?<non_finite>nan|inf) == ",
    ),
    "assertAlmostEqual": Producer(
        r" difference\)",
        r"<actual> != <expected> within (?:<places> places|<atol> delta) \(<abs> difference\)",
        {"atol": pl.coalesce(number("atol"), 0.5 * 10 ** -number("places"))},
    ),
    "EXPECT_NEAR": Producer(
        r" evaluates to ",
        rf" is <abs>, which exceeds {_LINE}\n{_LINE} evaluates to <actual>,"
        rf"\n{_LINE} evaluates to <expected>, and\n{_LINE} evaluates to <atol>\.{_END}",
    ),
    "EXPECT_FLOAT_EQ": Producer(
        r"Which is: ",
        rf"Expected equality of these values:\n +(?:{_LINE}\n +Which is: )?<actual>"
        rf"\n +(?:{_LINE}\n +Which is: )?<expected>(?:\n|$)",
        {"rtol": _FOUR_ULPS, "actual": pl.when(_HAS_FLOAT).then("actual")},
    ),
    # The root of the normalised mean squared error is a relative error.
    "ggml": Producer(
        r"\] (?:NMSE =|ERR =|NaN at index|inf mismatch|inf sign mismatch)",
        r"\] (?:(?:NMSE|ERR) = <nmse>(?: > <most>)?"
        rf"|(?<non_finite>NaN at index|inf (?:sign )?mismatch):?){_END}",
        {"rel": number("nmse").sqrt(), "rtol": number("most").sqrt()},
    ),
}
