"""Versions and hardware, from the commands that CI scripts commonly run before the tests."""

import re

_VERSION = r"\d[\w.+!-]{0,60}+"
# Each group is named for its key. A later row overrides an earlier one.
_FACTS = tuple(
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"\nPython (?:version: )?(?P<python>\d\.{_VERSION})(?: \(|$)",
        rf"Driver Version: (?P<driver>{_VERSION})(?: ++CUDA Version: (?P<cuda>{_VERSION}))?",
        r"\n\| ++\d++ ++(?P<gpu>[A-Z][\w .-]{1,40}?) ++O(?:n|ff) *+\| ",  # nvidia-smi
        r"\nGPU (?:models and configuration: (?=\w)|0: )(?:GPU 0: )?(?P<gpu>[A-Z][\w .-]{1,60}\w)",
        r"PyTorch-(?P<torch>\d[\d.]{1,12}\d)-[\w.-]{1,40}?(?:-CUDA-(?P<cuda>[\d.]{1,12}))?\.eb",
        # torch.utils.collect_env
        rf"\nPyTorch version: (?P<torch>{_VERSION})",
        rf"\nCUDA used to build PyTorch: (?P<cuda>{_VERSION})",
        rf"\nROCM used to build PyTorch: (?P<rocm>{_VERSION})",
        rf"\nNvidia driver version: (?P<driver>{_VERSION})",
        rf" -- Python (?P<python>{_VERSION})(?:\[\S++)?, pytest-(?P<pytest>{_VERSION})",
    )
)
_PACKAGE_LISTS = (
    re.compile(r"\nSuccessfully installed( .*)"),
    re.compile(r"\nPackage ++Version.*\n++-[- ]*+((?:\n++[\w.-]++ ++\d\S*+(?: ++/.*)?(?=\n))++)"),
    re.compile(
        r"\n(?:\[pip3?\] | \+ |)([A-Za-z0-9_.-]{1,60}+==\d\S*+)(?=\n)"
    ),  # pip freeze, collect_env, uv
)
_TEST_LINES = re.compile(r"\n[\w/]++\.py::.*(?:\n[\w/]++\.py::.*)*+", re.ASCII)
_PACKAGE = re.compile(rf"(?<![^ \n])([A-Za-z][\w.-]{{0,80}})(?:==| ++|-)({_VERSION})(?!\S)")


def find_environment(text: str) -> dict[str, str]:
    found = {}
    text = _TEST_LINES.sub("", text)  # most of a log, and each pattern would scan them
    lists = [match for pattern in _PACKAGE_LISTS for match in pattern.finditer(text)]
    for match in sorted(lists, key=re.Match.start):
        for name, version in _PACKAGE.findall(match[1]):
            found[name.lower().replace("_", "-")] = version
    for pattern in _FACTS:
        if fact := pattern.search(text):
            found |= {key: value for key, value in fact.groupdict().items() if value}
    return found
