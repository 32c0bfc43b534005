"""JUnit XML, in the dialects of its many producers."""

from opboard.read.formats.junit.document import ROOTS, read_junit

__all__ = ["ROOTS", "read_junit"]
