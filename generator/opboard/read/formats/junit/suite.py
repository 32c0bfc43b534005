"""What the elements around a testcase say about it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree.ElementTree import Element

from opboard.read.naming import TEST_MODULE, module_of_classname, module_of_file

_TIMESTAMP = re.compile(r"[-_ ](?:\d{14}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*)$")
_FILLER = re.compile(
    r"|pytest|pytest tests|nosetests|nose2-junit|root suite|\(empty\)|test ?results|undefined"
    r"|(?:shard|worker|part|gw)[-_ ]?\d+.*",
    re.IGNORECASE,
)
_PYTEST_HEADER = ["name", "errors", "failures", "skipped", "tests", "time", "timestamp", "hostname"]
_CTEST_HEADER = ["name", "tests", "failures", "disabled", "skipped", "hostname"]
_ABSOLUTE = re.compile(r"/|\\|[A-Za-z]:")


@dataclass
class Suite:
    names: tuple[str, ...] = ()  # its own and those around it, without filler
    file: str = ""
    properties: dict[str, str] = field(default_factory=dict)
    is_pytest: bool = False
    is_python: bool = False
    is_googletest: bool = False
    is_ctest: bool = False
    is_catch2: bool = False

    def inner(self, element: Element) -> "Suite":
        written = element.get("name", "").strip()
        name = _TIMESTAMP.sub("", written)
        is_named = element.tag == "testsuite" and not _FILLER.fullmatch(name)
        is_pytest = (
            self.is_pytest
            or name in {"pytest", "pytest tests"}
            # Renamed by junit_suite_name. Ant's header is alike, but its times have no fraction.
            or (element.keys() == _PYTEST_HEADER and "." in element.get("timestamp", ""))
        )
        return Suite(
            names=(*self.names, name)[-10:] if is_named else self.names,
            file=element.get("file", self.file),
            properties=self.properties | dict(properties_of(element)),
            is_pytest=is_pytest,
            # unittest-xml-reporting appends the time to each class.
            is_python=is_pytest or name != written or name.startswith("nose"),
            is_googletest={"disabled", "errors"} <= element.attrib.keys(),
            is_ctest=list(element.attrib)[:6] == _CTEST_HEADER,
            is_catch2=element.get("hostname") == "tbd",
        )

    @cached_property
    def title(self) -> str:
        return " / ".join(dict.fromkeys(self.names))

    @cached_property
    def counts_lines_from_zero(self) -> bool:
        return self.is_pytest or "opboard.suite" in self.properties

    def suite_of(self, classname: str, file: str | None) -> str:
        """A test's module or file, else the names of the suites around it."""
        if "opboard.suite" in self.properties:
            return self.properties["opboard.suite"]
        file = file or self.file
        module = module_of_classname(classname)
        in_python = self.is_python or file.endswith(".py") or TEST_MODULE.search(module)
        # The class goes first: an inherited test's file is that of its base class.
        if in_python and module and module != "__main__":
            return module
        if file not in {"", ".py"} and not _ABSOLUTE.match(file):
            return module_of_file(file) if file.endswith(".py") else file.replace("\\", "/")
        return ("" if self.is_pytest else self.title) or module


def _key(name: str) -> str:
    return name if name.startswith("opboard.") else name.strip().lower()


def properties_of(element: Element) -> list[tuple[str, str]]:
    return [
        (_key(item.get("name", "")), item.get("value", item.text or "").strip())
        for group in element.findall("properties")
        for item in group
    ]
