"""The names that are known before any id is read: the bundled lists and the user's own."""

import re
from functools import cache, cached_property
from importlib.resources import files

import polars as pl

from opboard.analyse.backends.path_names import DEVICES
from opboard.analyse.ids.dtypes import DTYPE_SPELLINGS
from opboard.settings.schema import Settings

# A word of a snake-case, camel-case or dotted name.
WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
_NAMESPACE = re.compile(
    r"(_refs|nn|functional|signal|windows|torch|ops|aten|linalg|special|fft)_(?=.)"
)
_SHORTENED_ONNX_TYPES = {
    "batchnorm": "BatchNormalization",
    "greaterequal": "GreaterOrEqual",
    "instancenorm": "InstanceNormalization",
    "l1normalization": "LpNormalization",
    "l2normalization": "LpNormalization",
    "lessequal": "LessOrEqual",
    "mvn": "MeanVarianceNormalization",
    "nllloss": "NegativeLogLikelihoodLoss",
    "rmsnorm": "RMSNormalization",
    "sce": "SoftmaxCrossEntropyLoss",
    "strnormalizer": "StringNormalizer",
    "tril": "Trilu",
    "triu": "Trilu",
}


@cache
def word_list(name: str) -> tuple[str, ...]:
    text = (files(__package__) / "lists" / f"{name}.txt").read_text(encoding="utf-8")
    return tuple(re.sub(r"#.*", "", text).split())


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word_list(name))


@cache
def pytorch_ops() -> dict[str, str]:
    """Each op's dotted name, by the spelling that test ids give it and its variant."""
    return {re.sub(r"[.:]", "_", op): op.partition(":")[0] for op in word_list("pytorch_ops")}


@cache
def pytorch_checks() -> dict[str, frozenset[str]]:
    """The checks of each class that runs over ops."""
    _, *pieces = re.split(r"(\w+):", " ".join(word_list("pytorch_checks")))
    return {
        name: frozenset(checks.split())
        for name, checks in zip(pieces[::2], pieces[1::2], strict=True)
    }


def squash(name: str) -> str:
    """One key for `RoIAlign`, `roialign` and `roi_align`."""
    return name.replace("_", "").replace(".", "").replace(" ", "").lower()


def squashed(name: pl.Expr) -> pl.Expr:
    return name.str.replace_many(["_", ".", " "], [""] * 3).str.to_lowercase()


def is_plumbing(name: str) -> bool:
    """Whether a word of the name is about the library rather than an op, as `cache` is."""
    return not word_set("plumbing_words").isdisjoint(map(str.lower, WORD.findall(name)))


def reads_as_check(name: str) -> bool:
    return word_set("check_words").issuperset(name.split("_"))


def reads_as_op(name: str) -> bool:
    """Whether a name starts as those of ops do, with `fused` or `aten`, say."""
    return name.startswith("_") or name.partition("_")[0] in word_set("op_words")


def op_spellings(op: str) -> tuple[str, ...]:
    """The id's own spelling, the dotted and bare names, ONNX's op type, and PyTorch's names."""
    dotted = pytorch_ops().get(op) or _dotted(op)
    bare, kernel = (
        dotted.rpartition(".")[2],
        dotted.removeprefix("nn.functional.").replace(".", "_"),
    )
    onnx = _onnx_types().get(squash(kernel), op)
    others = [dotted, bare, op if onnx.lower() in {op.lower(), kernel} else onnx]
    if op in pytorch_ops():
        others += [f"torch.{dotted}", f"aten::{kernel}", f"torch.ops.aten.{kernel}"]
    return tuple(dict.fromkeys([op, *filter(None, others)]))


def _dotted(op: str) -> str:
    parts = []
    while namespace := _NAMESPACE.match(op):
        parts.append(namespace[1])
        op = op[namespace.end() :]
    return ".".join([*parts, op])


@cache
def _onnx_types() -> dict[str, str]:
    """Each op type, by the squashed name that ONNX's tests give it."""
    return {squash(op): op for op in word_list("onnx_ops")} | _SHORTENED_ONNX_TYPES


class Vocabulary:
    """The known ops and devices. Each list is loaded when it is first asked for."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.own_ops = frozenset(op.replace(".", "_") for op in settings.ops if op)
        self.device_aliases = {name.lower(): alias for name, alias in settings.devices.items()}
        aliases = map(str.lower, settings.devices.values())
        self.own_devices = frozenset({*self.device_aliases, *aliases})
        self.devices = self.own_devices.union(DEVICES)

    @cached_property
    def ops(self) -> frozenset[str]:
        """Ops as PyTorch's ids spell them, also in their private and in-place forms."""
        ops = self.own_ops.union(pytorch_ops())
        return ops.union(*((f"_{op}", f"{op}_") for op in ops))

    def is_op(self, name: str) -> bool:
        """Whether any library has an op of this name, however it is written."""
        return squash(name) in self.any_keys

    def is_plainly_op(self, name: str) -> bool:
        """Whether the name means an op even in an ordinary test's name."""
        return squash(name) in self.plain_keys

    @cached_property
    def own_keys(self) -> frozenset[str]:
        return frozenset(map(squash, self.own_ops))

    @cached_property
    def any_keys(self) -> frozenset[str]:
        """The ops of every list, squashed."""
        bare = (name.rpartition(".")[2] for name in pytorch_ops().values())
        others = (*word_list("onnx_ops"), *word_list("other_ops"))
        return frozenset(map(squash, (*self.own_ops, *pytorch_ops(), *bare, *others)))

    @cached_property
    def plain_keys(self) -> frozenset[str]:
        """`any_keys` less the everyday words, such as `sort` and `empty`."""
        return self.any_keys.difference(map(squash, word_list("everyday_ops"))) | self.own_keys

    @cached_property
    def op_keys(self) -> frozenset[str]:
        """`any_keys` less those that, in a hand-written name, are a dtype or a mere word."""
        # `test_linalg_vecdot` and `test_vecdot` are about one op.
        bare = {key for key in self.any_keys if not key.startswith("linalg")}
        return frozenset(bare - DTYPE_SPELLINGS - word_set("mere_words")) | self.own_keys

    @cached_property
    def distinctive_keys(self) -> frozenset[str]:
        """The ops that are evidence of an operator suite: `cumsum`, but not `add` or `sort`."""
        return self.inner_keys - word_set("short_ops")

    @cached_property
    def inner_keys(self) -> frozenset[str]:
        """The ops that count in the middle of a name: `add`, but not `iv` or `sort`."""
        return frozenset(key for key in self.plain_keys & self.op_keys if len(key) > 2)

    @cached_property
    def case_words(self) -> frozenset[str]:
        """The words that say how an op is tested or in which case."""
        words = word_set("check_words") | word_set("case_words")
        return frozenset(map(str.lower, words)) - word_set("op_words")
