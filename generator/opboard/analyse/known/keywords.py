"""pytest's `-k` expressions, of which skip lists are made."""

import ast
import re
from collections.abc import Sequence

import polars as pl

# The characters that pytest allows in a word of an expression.
WORD = re.compile(r"[\w:+\-.\[\]\\/]+")
_OPERATORS = frozenset({"and", "or", "not"})
_LONGEST = 2_000

# A word, or an operator and its operands.
Keyword = str | tuple[str, list["Keyword"]]


def words_of(name: str) -> list[str]:
    """The parts of a name that an expression can hold."""
    return [word for word in WORD.findall(name) if word not in _OPERATORS]


def parse_keyword(expression: str) -> Keyword:
    """The tree of an expression. Raises a ValueError if pytest would not take it."""
    if WORD.fullmatch(expression) and expression not in _OPERATORS:
        return expression
    mistake = ValueError(f"{expression[:200]!r} is not an expression for pytest's -k.")
    if len(expression) > _LONGEST or WORD.sub("", expression).strip("() "):
        raise mistake
    # With its words quoted, the expression is Python. It is parsed, never run.
    source = WORD.sub(lambda w: w[0] if w[0] in _OPERATORS else f"({w[0]!r})", expression)
    try:
        return _tree(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise mistake from None


def matches_any(expressions: Sequence[str], keywords: pl.Expr) -> pl.Expr:
    """Whether `-k` would select a test with these lower-case `keywords`."""
    trees = [parse_keyword(expression) for expression in expressions]
    words = [tree.lower() for tree in trees if isinstance(tree, str)]
    others = (_condition(tree, keywords) for tree in trees if not isinstance(tree, str))
    return pl.any_horizontal(keywords.str.contains_any(words) if words else False, *others)


def _tree(node: ast.expr) -> Keyword:
    match node:
        case ast.Constant(value=str(word)):
            return word
        case ast.UnaryOp(operand=operand):
            return "not", [_tree(operand)]
        case ast.BoolOp(op=operator, values=operands):
            return "and" if isinstance(operator, ast.And) else "or", list(map(_tree, operands))
    raise SyntaxError


def _condition(tree: Keyword, keywords: pl.Expr) -> pl.Expr:
    if isinstance(tree, str):
        return keywords.str.contains(tree.lower(), literal=True)
    operator, operands = tree
    conditions = [_condition(operand, keywords) for operand in operands]
    if operator == "not":
        return ~conditions[0]
    return pl.all_horizontal(conditions) if operator == "and" else pl.any_horizontal(conditions)
