"""Write small reports and archives, and sum up what was read from them."""

import io
import json
import tarfile
import zipfile
from collections import Counter
from types import SimpleNamespace

from opboard.read import read_inputs
from support.commands import command

PASS = '<testcase classname="test_ops.TestOps" name="test_add"/>'
FAIL = '<testcase classname="test_ops.TestOps" name="test_mul"><failure message="off"/></testcase>'


def suite(cases=PASS + FAIL, header='name="pytest"'):
    return f"<testsuites><testsuite {header}>{cases}</testsuite></testsuites>".encode()


def write(folder, files):
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return folder


def read(*paths, **options):
    return read_inputs([str(path) for path in paths], **options)


def shown(*paths):
    """What `show` prints: its tests, problems, their codes, and the counts that are not zero."""
    run = json.loads(command("show", *paths, "--format", "json").stdout)
    return SimpleNamespace(
        tests=run["tests"],
        problems=run["problems"],
        codes=[problem["code"] for problem in run["problems"]],
        counts={word: n for word, n in run["counts"].items() if n and word != "tests"},
    )


def read_data(folder, data, name="report.xml"):
    return read(write(folder, {name: data}) / name)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def tarred(files, compression=""):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def statuses(reading):
    return dict(reading.results.select("name", "status").rows())


def counts(reading):
    return Counter(reading.results["status"])


def kinds(reading):
    return [problem.kind for problem in reading.facts.problems]


def paths(reading):
    return [source.path for source in reading.facts.sources]
