"""Bend the first synthetic night into a shape: `python benchmarks/shapes.py OUT SHAPE TESTS`."""

import sys
from pathlib import Path

import make_night as night

TESTS_A_FILE = 135  # 20,000 files at full size
TESTS_AN_OP = 540  # 5,000 ops
LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")


def word(number):
    """Letters, because numbers are masked out of messages and would leave them all alike."""
    return f"{number:07}".translate(LETTERS)


def small_files(results):
    backends, files = night.BACKENDS, len(results) // TESTS_A_FILE
    shards = {name: len(range(index, files, len(backends))) for index, name in enumerate(backends)}
    row = len(backends) * len(night.DTYPES)
    return {
        test._replace(shard=index // row % shards[test.backend]): result
        for index, (test, result) in enumerate(results.items())
    }


def many_ops(results):
    row, ops = len(night.BACKENDS) * len(night.DTYPES), len(results) // TESTS_AN_OP
    changed = {}
    for index, (test, result) in enumerate(results.items()):
        check, op = divmod(index // row, ops)
        changed[test._replace(check=night.CHECKS[check], op=f"fused_{word(op)}")] = result
    return changed


def no_ops(results):
    class Scenario(night.Test):
        __slots__ = ()

        @property
        def name(self):
            return f"test_scenario_{self.check}"

    row = len(night.DTYPES)
    changed = {}
    for index, (test, result) in enumerate(results.items()):
        # Every backend runs the same names, as in the usual night.
        number = index // (row * len(night.BACKENDS)) * row + index % row
        changed[Scenario(*test._replace(check=word(number)))] = result
    return changed


def all_failing(results):
    night.FRAME = ""  # with the usual traces, this would be ten times as many bytes
    return {
        test: night.Result("failed", f"RuntimeError: kernel {word(index)} did not launch")
        for index, test in enumerate(results)
    }


def join_files(out):
    """Each file becomes a suite of one report, and names the backend that its folder gave it."""
    files = sorted(out.glob("*/*.xml"))
    with (out / "report.xml").open("w", encoding="utf-8") as joined:
        joined.write("<testsuites>")
        for file in files:
            text = file.read_text(encoding="utf-8")
            suite = text.partition("<testsuites>")[2].removesuffix("</testsuites>")
            backend = f'<property name="backend" value="{file.parent.name}" />'
            joined.write(suite.replace(">", f"><properties>{backend}</properties>", 1))
            file.unlink()
        joined.write("</testsuites>")
    for folder in {file.parent for file in files}:
        folder.rmdir()


SHAPES = {
    "usual": dict,
    "one-file": dict,
    "small-files": small_files,
    "many-ops": many_ops,
    "no-ops": no_ops,
    "all-failing": all_failing,
}


def write(out, shape, size):
    tests = night.population(size, 1)
    results = SHAPES[shape](night.play(tests, night.story(tests, 1), 1, 1))
    night.write_reports(out, results, 1)
    if shape == "one-file":
        join_files(out)
    night.write_truth(out, results, ops=0 if shape == "no-ops" else len({t.op for t in results}))


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
