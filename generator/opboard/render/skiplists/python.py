"""Pieces of Python source, for skip lists and for proposed tolerances."""

import json
from collections.abc import Sequence

TORCH_DTYPE = "[a-z][a-z0-9_]*"  # a name that can follow `torch.`


def decorate_info_call(
    decorator: str, generic_class: str, check: str | None, device: str | None, dtypes: Sequence[str]
) -> str:
    """PyTorch's `DecorateInfo(...)`. A filter that is not given matches every test."""
    arguments = [
        decorator,
        literal(generic_class) if generic_class else "None",
        "None" if check is None else literal(f"test_{check}"),
    ]
    if device:
        arguments.append(f"device_type={literal(device)}")
    if dtypes:
        arguments.append(f"dtypes=[{', '.join(f'torch.{dtype}' for dtype in dtypes)}]")
    return f"DecorateInfo({', '.join(arguments)})"


def literal(text: str) -> str:
    """A Python string in double quotes."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
