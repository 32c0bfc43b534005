"""Tell a file's format from its content, and read it."""

import re
from typing import Literal

from opboard.read.files.file import HEAD_BYTES, File, FileError, promises_report
from opboard.read.formats import ctrf, junit, xml_tree
from opboard.read.formats.logs import read_log
from opboard.read.report import Report
from opboard.read.values import decode

Format = Literal["junit", "ctrf", "log"]

_JSON = re.compile(r'\s*(?:\{\s*(?:"|\}|$)|\[\s*[{"\]])')


def read_file(file: File, source: str) -> tuple[Format, Report] | None:
    """None for a file that is plainly no test report."""
    head = "" if file.binary else decode(file.data[:HEAD_BYTES])
    suffix = file.path.rpartition(".")[2].lower()
    root = xml_tree.root_name(head)
    if root in junit.ROOTS or (not root and suffix == "xml" and "<testsuite" in head):
        return "junit", junit.read_junit(file.data, source)
    is_json = _JSON.match(head) or (suffix == "json" and head.strip())
    if is_json and (report := ctrf.read_ctrf(decode(file.data), source)):
        return "ctrf", report
    # A web page under a report's name is what a failed download leaves.
    is_page = root.lower() in {"html", "svg", "error"}
    is_other_xml = root and not is_page and (suffix == "xml" or head.lstrip().startswith("<?xml"))
    if is_other_xml or (suffix == "json" and head.strip()):
        return None
    if head and not is_page and (report := read_log(decode(file.data), source)):
        return "log", report
    if not promises_report(file.path):
        return None
    if not file.binary and not head.strip():
        raise FileError("empty-file")
    raise FileError("damaged-file", "start")
