"""One spelling of suite and class, so that a test's XML and its log give the same identity.

The suite is the dotted module (`test.test_ops`) and the classname is what JUnit XML has
(`test.test_ops.TestCommon`). A classname may lack the module; identity ignores that prefix.
"""

import re
from functools import cache

TEST_MODULE = re.compile(r"(?:^|\.)(?:test_\w+|\w+_tests?)$")


@cache
def module_of_file(file: str) -> str:
    """`test/test_ops.py` as `test.test_ops`."""
    return file.replace("\\", "/").removeprefix("./").removesuffix(".py").replace("/", ".")


@cache
def module_of_classname(classname: str) -> str:
    """`test.test_ops.TestCommon` as `test.test_ops`; empty for a bare class."""
    parts = classname.split(".")
    # A generated class may have dots in its name, as CuPy's `TestPad_param_0_{width=0.5}` has.
    modules = [index for index, part in enumerate(parts, 1) if TEST_MODULE.search(part)]
    if modules and _is_class("".join(parts[modules[-1] : modules[-1] + 1])):
        return ".".join(parts[: modules[-1]])
    while parts and _is_class(parts[-1]):
        parts.pop()
    return ".".join(parts)


def split_node_id(node_id: str) -> tuple[str, str, str]:
    """A pytest node id as file, classname and name, the way pytest's JUnit XML splits it."""
    path, bracket, parameters = node_id.partition("[")
    file, *names = path.split("::")
    *classes, name = [module_of_file(file), *names]
    return file, ".".join(classes), name + bracket + parameters


def _is_class(name: str) -> bool:
    return name.lstrip("_")[:1].isupper()
