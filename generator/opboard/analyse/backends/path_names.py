"""Read the names in a report's path, leaving out all that cannot name a run.

`junit-acme-cuda-py3.11-shard-2.xml` has the word `acme`, the device `cuda`, the build `py3.11`
and the shard 2. Which of them is the backend is for `places` to say.
"""

# ruff: noqa: SIM905 - long lists of words read better without quotes

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from opboard.names import pytorch_upload, replace_shards, shard_in, stem

ENGINES = """
    eager aot_eager aot_eager_decomp_partition inductor aot_inductor aoti dynamo torchscript
    torchcompile cudagraphs nvfuser nnc triton executorch xnnpack onnxruntime ort onnxrt
    openvino tensorrt migraphx tvm iree coreml tflite openxla cudnn onednn
    numpy cupy jax dask tensorflow
""".split()
DEVICES = """
    cpu cuda gpu rocm hip xpu mps npu hpu mlu musa mtia tpu ipu xla metal vulkan opencl sycl oneapi
    webgpu directml
""".split()

_FILLER_WORDS = """
    tests? testing results? reports? junit xunit nunit ctrf xml json logs? txt text html
    pytest unittest gtest ctest bazel surefire failsafe outputs? out stdout stderr console raw
    artifacts?
    archive downloads? uploads? data tmp temp build target ci job run runs night nightly daily
    shards? of parts? split chunk group batch slice attempts? runattempt try retry retries retried
    reruns? failed failures first second third initial final last latest main all full merged
    combined copy default summary verbose backends worker gw runner host node slurm
""".split()
_FILLER = rf"(?:{'|'.join(_FILLER_WORDS)}){{1,3}}\d*"
# What varies between runs of one backend: versions, systems, hardware and build types.
_BUILD = r"""
    (?:py|python|cp|pypy|cu|sm|gfx|opset|gcc|clang|jdk|java|ubuntu|windows|macos|rhel|debian)
        [-_]?\d+(?:\.\d+)*[a-z]?
    | [a-z]*\d+(?:\.\d+)+[a-z]? | (?:cuda|rocm|gpu|torch|v)\d+
    | linux | ubuntu | windows | win(?:32|64)? | macos | mac | osx | darwin | jammy | focal | noble
    | x86[-_]64 | x86 | x64 | amd64 | arm64 | aarch64 | ppc64le | s390x
    | g?[abhv][1-9]00 | a10g? | a[34]0 | t4 | l4 | l40s? | h20 | mi\d{2,3}[ax]? | rtx[-_]?\d{4}
    | debug | release | asan | tsan | ubsan
"""
# Times, counters and random names.
_NUMBERING = r"""
    \d{4}[-_.]?\d\d[-_.]?\d\d(?:t\d\d(?:[-_:.]?\d\d){1,2}z?)? | \d+
    | [\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12} | (?=[a-f]*\d)[\da-f]{6,} | [a-f]{12,}
    | tmp\w{8}
"""
# A token in neither named group is dropped. A dotted date comes first, lest it pass for a version.
_TOKEN = re.compile(
    rf"(?:\d{{4}}\.\d\d\.\d\d|(?P<build>{_BUILD})|{_NUMBERING}|{_FILLER}|(?P<word>[^\W_]+))"
    r"(?![^\W_])",
    re.IGNORECASE | re.VERBOSE,
)
_VERSIONED_DEVICE = re.compile(r"(cuda|rocm|gpu)[\d.]+", re.IGNORECASE)

# A test module's name, and the random ending that PyTorch gives each of its reports.
_MODULE = re.compile(
    r"^TEST-.*|(?<![\w.])[\w.]+_test$"
    r"|(?<![\w.])(?:\w+\.)*test_(?!(?:result|report|output|log|junit|shard|artifact)s?(?![a-z]))"
    r"[\w.]+(?:-[\da-f]{5,}(?:_\d+)?$)?"
)
_BAZEL_TESTLOGS = ("testlogs", "bazel-testlogs")
_PYTORCH_REPORTS = re.compile(r"python-(?:pytest|unittest)|(?P<variant>dist-[\w-]+)")

Kind = Literal[
    "listed",  # a backend in the settings
    "engine",
    "device",
    "word",  # means something only if it tells runs apart
    "compound",  # such a word joined to an engine or a device, as `acme_npu`
    "build",  # a configuration if it tells runs apart, and a backend only beside one
    "variant",  # always a configuration
]


class Name(NamedTuple):
    text: str
    kind: Kind
    glue: str = ""  # what joins it to the name before; empty if they do not touch


class Segment(NamedTuple):
    """What the name of one folder or file says."""

    names: tuple[Name, ...] = ()
    shard: int | None = None
    shards: int | None = None
    holds_modules: bool = False


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """One key for `AOT-Eager` and `aot_eager`."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


class Lexicon:
    """Names to look for in paths, each with its kind and the spelling to show."""

    def __init__(self, kinds: Mapping[Kind, Iterable[str]]) -> None:
        """Where two kinds have one name, the later stands."""
        self._entries = {fold(text): Name(text, kind) for kind in kinds for text in kinds[kind]}
        self._most_tokens = max(key.count("_") + 1 for key in self._entries)
        self._segment = lru_cache(maxsize=8192)(self._read_segment)

    def read(self, path: str) -> tuple[Segment, ...]:
        """A segment for each folder, then one for the file."""
        segments, is_in_testlogs = [], False
        for part in path.replace("\\", "/").split("/"):
            segment = self._segment(part)
            if is_in_testlogs:  # a package or target, which may still be named for a device
                segment = segment._replace(
                    names=tuple(n for n in segment.names if n.kind != "word")
                )
            is_in_testlogs |= part in _BAZEL_TESTLOGS
            segments.append(segment)
            if segments[-1].holds_modules:
                return (*segments, Segment())
        return tuple(segments)

    def _read_segment(self, text: str) -> Segment:
        text = stem(text)
        if reports := _PYTORCH_REPORTS.fullmatch(text):
            variants = (Name(text, "variant"),) if reports["variant"] else ()
            return Segment(variants, holds_modules=True)
        if upload := pytorch_upload(text):
            config = self._entries.get(fold(upload.config), Name(upload.config, "word"))
            config = Name(config.text, "build") if config.kind == "word" else config
            return Segment((config, Name(upload.runner, "build")), *upload.shard)
        text = _MODULE.sub("/", text)
        return Segment(self._names(replace_shards(text, "/")), *(shard_in(text) or (None, None)))

    def _names(self, text: str) -> tuple[Name, ...]:
        tokens = list(_TOKEN.finditer(text))
        names: list[Name] = []
        end = 0  # of the last name
        while tokens:
            first = tokens[0]
            gap = text[end : first.start()]
            glue = gap if names and len(gap) == 1 else ""
            if device := _VERSIONED_DEVICE.fullmatch(first[0]):
                names.append(self._entries[fold(device[1])]._replace(glue=glue))
            name, taken = self._first_name(tokens)
            if name:
                names.append(name._replace(glue=glue))
                end = tokens[taken - 1].end()
            del tokens[:taken]
        return tuple(names)

    def _first_name(self, tokens: list[re.Match[str]]) -> tuple[Name | None, int]:
        """The longest name that the leading tokens spell, and how many of them that takes."""
        first = tokens[0]
        for taken in range(min(self._most_tokens, len(tokens)), 0, -1):
            spelled = first.string[first.start() : tokens[taken - 1].end()]
            if entry := self._entries.get(fold(spelled)):
                return entry, taken
        if first["build"]:
            return Name(first[0].lower(), "build"), 1
        return Name(first[0], "word") if first["word"] else None, 1


WELL_KNOWN = Lexicon({"engine": ENGINES, "device": DEVICES})
