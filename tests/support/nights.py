"""Small nights of pytest XML, written from a table of results."""

from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import quoteattr

from opboard.history.ingest import ingest
from opboard.load.board import load_board
from opboard.load.runs import read_run
from opboard.records import Origin, RunInfo
from opboard.settings import Settings

OPS = ("abs", "add", "cos", "exp", "log", "matmul", "mul", "neg", "sin", "sqrt", "sum", "tanh")
DTYPES = ("bool", "int32", "int64", "float16", "float32", "float64", "complex64", "complex128")
BACKENDS = ("eager", "inductor", "nvfuser")

WRONG = "AssertionError: Tensor-likes are not close!"
NEAR = f"""{WRONG}

Mismatched elements: 1 / 25 (4.0%)
Greatest absolute difference: 2e-05 at index (0,) (up to 1e-05 allowed)
Greatest relative difference: 3e-06 at index (0,) (up to 1.3e-06 allowed)"""
STICKY = "RuntimeError: CUDA error: device-side assert triggered"


def name_of(op, dtype):
    return f"test_out_{op}_cuda_{dtype}"


def case(name, result, classname="test_ops.TestCommonCUDA"):
    """`result` is pass, flaky, skip, xfail, a number of seconds, or else a failure's message."""
    head = f'<testcase classname="{classname}" name={quoteattr(name)}'
    if isinstance(result, int):
        return f'{head} time="{result}"/>'
    if result in {"pass", "flaky"}:
        return f'{head} time="1"/>' * (1 + (result == "flaky"))
    if result in {"skip", "xfail"}:
        return f'{head}><skipped type="pytest.{result}" message="later"/></testcase>'
    return f"{head}><failure message={quoteattr(result)}/></testcase>"


def write_report(path, cases):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f'<testsuites><testsuite name="pytest">{"".join(cases)}</testsuite></testsuites>'
    )
    return path


def write_night(folder, rule=lambda *_: "pass", backends=BACKENDS):
    """Two shards a backend. `rule(backend, op, dtype)` gives a result, or None for no test."""
    for backend in backends:
        for shard, ops in enumerate((OPS[:6], OPS[6:])):
            results = {name_of(o, d): rule(backend, o, d) for o in ops for d in DTYPES}
            if cases := [case(name, result) for name, result in results.items() if result]:
                write_report(folder / backend / f"shard-{shard}.xml", cases)
    return folder


def run_of(folder, config=None):
    return read_run([str(folder)], config or Settings())


def store(history, folder, number, **info):
    time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(number)
    run = RunInfo(id=f"night-{number}", time=time, **info)
    ingest([str(folder)], str(history), Settings(), run=run, origin=Origin())


def board_of(tmp_path, *rules):
    for number, rule in enumerate(rules, 1):
        store(tmp_path / "history", write_night(tmp_path / f"night-{number}", rule), number)
    return load_board(str(tmp_path / "history"), Settings())
