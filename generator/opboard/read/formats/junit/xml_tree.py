"""Parse XML as test runners write it, keeping what stands before a cut or a fault."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, XMLParser, XMLPullParser
from xml.parsers.expat import errors

from opboard.read.files.file import FIRST_TAG, HEAD_BYTES, FileError
from opboard.read.values import decode

UNCLOSED = "opboard-unclosed"  # an attribute of each element that was open at the cut

_CHUNK = 2**24  # the parser keeps a copy of what it is fed
_TOP = "opboard-file"
_DECLARED = "<!---->"  # takes the place of a declaration
_VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_DECLARATION = r"<\?xml\s[^<>]*\?>|<!DOCTYPE[^<>\[]*>"
_AMPERSAND = r"&(?:#(\d{1,7});|#x([0-9A-Fa-f]{1,6});|(?!(?:amp|lt|gt|quot|apos);))"
_TO_MEND = re.compile(f"{_VERBATIM}|{_DECLARATION}|{_AMPERSAND}", re.DOTALL)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(data: bytes) -> tuple[Element, FileError | None]:
    """An element that holds the file's roots, and what was wrong with the file."""
    first = FIRST_TAG.match(decode(data[:HEAD_BYTES]))
    if first and not first[1]:  # without a document type there are no entities to expand
        try:
            root = _parse_whole(data)
        except (ParseError, ValueError, LookupError):
            pass
        else:
            top = Element(_TOP)
            top.append(root)
            return _without_namespaces(top) if "}" in root.tag else top, None
    return _salvage(decode(data))


def _parse_whole(data: bytes) -> Element:
    parser = XMLParser()  # noqa: S314 - the caller has ruled out entities
    for start in range(0, len(data), _CHUNK):
        parser.feed(data[start : start + _CHUNK])
    root: Element = parser.close()
    return root


def _salvage(text: str) -> tuple[Element, FileError | None]:
    """Parse what can be of a damaged file, inside our own element so that it may hold several."""
    if "<!ENTITY" in text[: text.find("<testsuite")]:
        raise FileError("refused-file", "entities")
    text = _TO_MEND.sub(_mend, text.rstrip("\0"))
    text = _FORBIDDEN.sub(lambda found: _stand_in(ord(found[0])), text)
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    unclosed: list[Element] = []
    error = None
    try:
        parser.feed(f"<{_TOP}>")
        for start in range(0, len(text), _CHUNK):
            parser.feed(text[start : start + _CHUNK])
            _follow(parser, unclosed)
        with suppress(ParseError):  # our own element is still open; the rest is judged below
            parser.close()
        _follow(parser, unclosed)
        # Another document's declaration with nothing after it is a cut too.
        if len(unclosed) > 1 or text.rpartition(">")[2].count("<") or text.endswith(_DECLARED):
            error = FileError("cut-file")
    except ParseError as fault:
        reason = f"{errors.messages[fault.code]} on line {fault.position[0]}"
        error = FileError("damaged-file", detail=reason)
    for element in unclosed:
        element.set(UNCLOSED, "")
    return _without_namespaces(unclosed[0]), error


def _follow(parser: "XMLPullParser[Element]", unclosed: list[Element]) -> None:
    for event, *found in parser.read_events():
        if event == "end" and len(unclosed) > 1:
            unclosed.pop()
        elif event == "start" and isinstance(found[0], Element):
            unclosed.append(found[0])


def _mend(found: re.Match[str]) -> str:
    text = found[0]
    if text.startswith("<"):
        return text if text.startswith("<![") else _DECLARED
    if text == "&":
        return "&amp;"
    code = int(found[1]) if found[1] else int(found[2], 16)
    return _stand_in(code) if code > 0x10FFFF or _FORBIDDEN.match(chr(code)) else text


def _stand_in(code: int) -> str:
    """A character that XML forbids, spelled as pytest does."""
    return f"#x{code:02X}"


def _without_namespaces(top: Element) -> Element:
    for element in top.iter():
        element.tag = element.tag.rpartition("}")[2]
    return top
