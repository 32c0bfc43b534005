"""The environment of each backend, and how it differs from an earlier run's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl

from opboard.analyse.model import EnvironmentChange, Run, RunSummary
from opboard.read.formats.environment import join_environments
from opboard.records import Facts

Environments = dict[str, dict[str, str]]  # by backend

# Other backends are built on these, so the version of one is not just its own backend's concern.
_FOUNDATIONS = {"numpy", "torch", "pytorch", "jax", "tensorflow", "triton", "xla", "cpu", "gpu"}
_FOUNDATIONS |= {"cuda", "cudnn", "rocm", "onnx", "python", "driver"}


def environments_by_backend(parts: Sequence[Facts], rows: pl.DataFrame) -> Environments:
    """What the files of each backend state. `rows` has each result's `source` and `backend`."""
    if not any(part.environment for part in parts):
        return {}
    backends = defaultdict(list)
    for path, backend in rows.select("source", "backend").unique().iter_rows():
        backends[path].append(backend)
    stated = defaultdict(list)
    for part in parts:
        varying = {key for source in part.sources for key, _ in source.environment}
        common = {key: value for key, value in part.environment.items() if key not in varying}
        for backend, own in {(b, s.environment) for s in part.sources for b in backends[s.path]}:
            stated[backend].append(common | dict(own))
    joined = {backend: join_environments(stated[backend]) for backend in sorted(stated)}
    return {backend: values for backend, values in joined.items() if values}


def disagreements(environments: Environments) -> dict[str, dict[str, str]]:
    """For each key on which the backends differ, its value by backend."""
    values: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for backend, environment in environments.items():
        for key, value in environment.items():
            values[key][backend] = value
    return {key: some for key, some in sorted(values.items()) if len(set(some.values())) > 1}


def own_environments(run: Run) -> dict[str, dict[str, str | None]]:
    """Where each backend's environment differs from the run's, with None for what it lacks."""
    return {
        backend: {
            key: stated.get(key)
            for key in run.environment | stated
            if stated.get(key) != run.environment.get(key)
        }
        for backend, stated in run.environments.items()
    }


def environment_of(run: Run | RunSummary, backend: str) -> dict[str, str]:
    """What the run recorded, with the backend's own values where backends differ."""
    own = own_environments(run) if isinstance(run, Run) else run.own_environments
    stated = run.environment | own.get(backend, {})
    return {key: value for key, value in stated.items() if value is not None}


def environment_changes(
    earlier: Mapping[str, Mapping[str, str]], run: Run
) -> tuple[EnvironmentChange, ...]:
    """The changes, by key. One that several backends share is listed once."""
    found: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    compared = [backend for backend in run.environments if backend in earlier]
    for backend in compared:
        for key, new in run.environments[backend].items():
            old = earlier[backend].get(key, "")
            # A dead job's log states extra keys, and 0.1.0 stored all backends' values as one.
            if old not in {new, run.environment.get(key)} and (old or run.complete):
                found[key, old, new].append(backend)
    return tuple(
        EnvironmentChange(key, old or None, new, _touched(key, backends, compared))
        for (key, old, new), backends in sorted(found.items())
    )


def is_central(change: EnvironmentChange, backends: Sequence[str]) -> bool:
    """Whether a version changed of one of these backends, or of something that they build on."""
    names = _FOUNDATIONS.union(map(str.lower, backends))
    return change.old is not None and change.key.lower() in names


def _touched(key: str, changed: Sequence[str], compared: Sequence[str]) -> tuple[str, ...]:
    """The backends that a change concerns, or none if that is all of them."""
    if len(changed) < len(compared):
        return tuple(changed)
    # One file may list the packages of all backends, such as `openvino` and `onnxruntime`.
    own = [backend for backend in changed if backend.lower() == key.lower()]
    return () if key.lower() in _FOUNDATIONS or len(own) == len(compared) else tuple(own)
