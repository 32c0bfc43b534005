"""What to do about each problem. `troubleshooting.md` here is a link to the manual's page."""

from collections.abc import Iterable
from importlib.resources import files

from opboard.records import Problem


def entries() -> dict[str, str]:
    """Each code's entry, as Markdown."""
    page = files(__package__).joinpath("troubleshooting.md").read_text(encoding="utf-8")
    sections = (section.partition("\n") for section in page.split("\n## ")[1:])
    return {code: text.strip() for code, _, text in sections}


def explain_command(problems: Iterable[Problem]) -> str:
    """The command that prints the entries of these problems."""
    return " ".join(["opboard explain", *dict.fromkeys(problem.code for problem in problems)])
