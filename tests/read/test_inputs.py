import bz2
import gzip
import io
import json
import lzma
import re
import sys
import zipfile

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opboard.errors import InputError
from opboard.read import limits
from opboard.read.formats import detect
from opboard.read.report import Case, Report
from opboard.read.rows import table
from opboard.records import MANIFEST_NAME, Job, Manifest, Origin, Problem, RunInfo
from opboard.render.text.problems import error_message, message
from support.commands import command
from support.reports import FAIL, PASS, kinds, paths, read, statuses, suite, tarred, write, zipped

REPORT = suite()
NIGHT = {"eager/shard-0.xml": REPORT}
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
CTRF = (
    b'{"reportFormat": "CTRF", "results": {"tests": '
    b'[{"name": "a", "status": "passed"}, {"name": "b", "status": "failed"}]}}'
)


@pytest.mark.parametrize(
    ("name", "data", "path"),
    [
        ("night.zip", zipped(NIGHT), "night/eager/shard-0.xml"),
        ("night.tar", tarred(NIGHT), "night/eager/shard-0.xml"),
        ("night.tar.xz", tarred({"./night/eager/a.xml": REPORT}, "xz"), "night/eager/a.xml"),
        ("night.tgz", tarred({"in.zip": zipped(NIGHT)}, "gz"), "night/in/eager/shard-0.xml"),
        ("night.zip", zipped({"../../a.xml": REPORT}), "night/a.xml"),
        ("night.zip", zipped({"\\eager\\a.xml": REPORT}), "night/eager/a.xml"),
        ("bare.zip", REPORT, "bare.zip"),
        ("a.xml.gz", gzip.compress(REPORT), "eager/a.xml"),
        ("a.xml.xz", lzma.compress(REPORT), "eager/a.xml"),
        ("a.xml.bz2", bz2.compress(REPORT), "eager/a.xml"),
        ("a.log", REPORT, "eager/a.log"),
        ("a\udcff.xml", REPORT, "eager/a\\udcff.xml"),
    ],
    ids=range(12),
)
def test_packing(tmp_path, name, data, path):
    reading = read(write(tmp_path / "eager", {name: data}) / name)
    assert (paths(reading), len(reading.results), kinds(reading)) == ([path], 2, [])


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(zipped(NIGHT))))
    assert paths(read("-")) == ["stdin/eager/shard-0.xml"]


@pytest.mark.parametrize(
    ("given_as", "expected"),
    [
        (["n"], ["n/cpu/out/a.xml", "n/gpu/out/b.xml"]),
        (["n/gpu/out", "n/cpu/out"], ["cpu/out/a.xml", "gpu/out/b.xml"]),
        (["n/cpu/out/a.xml", "n/gpu/out/b.xml"], ["cpu/out/a.xml", "gpu/out/b.xml"]),
        (["n/cpu/out/a.xml", "n/cpu", "n/cpu/"], ["cpu/out/a.xml"]),
    ],
)
def test_paths_keep_what_tells_inputs_apart(tmp_path, given_as, expected):
    write(tmp_path, {"n/cpu/out/a.xml": REPORT, "n/gpu/out/b.xml": REPORT})
    assert paths(read(*(f"{tmp_path}/{name}" for name in given_as))) == expected


def test_links_and_copies_are_read_once(tmp_path):
    folder = write(tmp_path / "n", {"x/a.xml": REPORT, "x.zip": zipped({"a.xml": REPORT})})
    (folder / "latest").symlink_to("x")
    (folder / "x/up").symlink_to("../..")
    (folder / "linked").symlink_to(write(tmp_path / "elsewhere", {"b.xml": REPORT}))
    assert paths(read(folder)) == ["n/linked/b.xml", "n/x/a.xml"]


def test_different_files_of_one_path_are_both_read(tmp_path):
    folder = write(tmp_path / "n", {"a.xml": suite(PASS), "a.xml.gz": gzip.compress(suite(FAIL))})
    assert paths(read(folder)) == ["n/a.xml", "n/a.xml~2"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("plot.png", PNG),
        ("coverage.xml", b'<?xml version="1.0"?><coverage/>'),
        ("package.json", b'{"name": "ops"}'),
        ("notes.txt", b"Ran on Tuesday."),
        ("times.csv.gz", gzip.compress(b"op,seconds")),
        ("report.html", b"<!doctype html><html>FAILED a.py::test_mul</html>"),
        ("xfail.html", b"<html><td>XFailed</td> <td>a.py::test_div</td></html>"),
        ("ids.log", b"a.py::test_div\n\n1 test collected in 0.01s\n"),
        (".gitkeep", b""),
        ("stderr.log", b""),
        ("eager/shard-0.log", b""),
        ("__MACOSX/a.xml", PNG),
        ("._a.xml", PNG),
        (".git/a.xml", REPORT),
        ("model.pt", zipped({"a.xml": b""})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_report_is_passed_over(tmp_path, name, data):
    reading = read(write(tmp_path / "n", NIGHT | {name: data}))
    assert (paths(reading), kinds(reading)) == (["n/eager/shard-0.xml"], [])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xml", b""),
        ("a.log", b""),
        ("a.json", b""),
        ("a.xml", b"\0" * 500),
        ("a.xml", b"<testsuite><a></b>"),
        ("a.xml", b"<testsuite></testsuite></opboard-file><a>"),
        ("a.zip", b"<html><body>502</body></html>"),
        ("a.zip", zipped(NIGHT)[:-30]),
        ("a.xml.gz", gzip.compress(b"")[:10] + b"\xff" * 20),
        ("a.tar.zst", b"\x28\xb5\x2f\xfd" + PNG),
    ],
    ids=range(10),
)
def test_a_bad_file_is_a_problem_and_costs_no_other(tmp_path, name, data):
    reading = read(write(tmp_path / "n", NIGHT | {name: data}))
    assert len(reading.results) == 2
    assert [problem.source for problem in reading.facts.problems] == [
        f"n/{name.removesuffix('.gz')}"
    ]


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({}, "absent", "does not exist"),
        ({}, ".", "is an empty folder"),
        ({"plot.png": PNG}, ".", "holds no test report"),
        ({"environment.txt": b"a: 1"}, ".", "No test report"),
        ({"coverage.xml": b"<coverage/>"}, "coverage.xml", "holds no test report"),
        ({"a.xml": b""}, "a.xml", r"a\.xml is empty"),
        ({MANIFEST_NAME: b"{"}, ".", "collect the run again"),
    ],
)
def test_unusable_input_is_refused(tmp_path, files, name, message):
    with pytest.raises(InputError) as refused:
        read(write(tmp_path, files) / name)
    assert re.search(message, error_message(refused.value))


@pytest.mark.parametrize(
    ("name", "problems"), [("plot.png", []), ("htmlcov", []), ("triton", ["lost"])]
)
def test_an_input_with_no_report_costs_no_other(tmp_path, name, problems):
    write(tmp_path, NIGHT | {"plot.png": PNG, "htmlcov/a.png": PNG})
    (tmp_path / "triton").mkdir()
    reading = read(tmp_path / "eager", tmp_path / name)
    assert (len(reading.results), kinds(reading)) == (2, problems)


def test_a_missing_path_is_refused_beside_a_report(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(write(tmp_path, NIGHT), tmp_path / "absent")


NO_CASES = suite("", 'name="pytest" tests="0"')
LOG = b"= test session starts =\ncollected 1 item\n\na.py::test_a PASSED\n\n= 1 passed in 0.1s =\n"


@pytest.mark.parametrize(
    ("full", "name", "data", "is_lost"),
    [
        ("eager/0.xml", "eager/1.xml", NO_CASES, True),
        ("eager/a.xml", "triton/a.xml", NO_CASES, True),
        ("eager/a.xml", "triton/a.json", b'{"results": {"tool": {}, "tests": []}}', True),
        ("java/TEST-A$B.xml", "java/TEST-A.xml", NO_CASES, False),
        ("java/TEST-A.xml", "native/TEST-A.xml", NO_CASES, True),
        ("python-pytest/test_a/1.xml", "python-pytest/test_a/2.xml", NO_CASES, False),
        ("python-pytest/test_a/1.xml", "python-pytest/test_b/1.xml", NO_CASES, True),
        ("eager/run.log", "triton/run.log", b"Collecting torch", True),
        ("eager/run.log", "build/make.log", b"Collecting torch", False),
    ],
    ids=range(9),
)
def test_a_file_with_no_results(tmp_path, full, name, data, is_lost):
    files = {full: LOG if full.endswith(".log") else REPORT, name: data}
    problems = read(write(tmp_path / "n", files)).facts.problems
    assert [(p.kind, p.source) for p in problems] == [("lost", f"n/{name}")] * is_lost


def test_subtests_count_as_the_log_beside_them_does(tmp_path):
    names = ("test_mul (dim=1)", "test_mul [sparse] (dim=2)")
    files = {"a.xml": suite("".join(FAIL.replace("test_mul", n) for n in names), 'name="ops"')}
    assert tuple(read(write(tmp_path, files)).results["name"]) == names
    log = b"FAIL: test_mul (test_ops.TestOps) (dim=1)\n"
    assert read(write(tmp_path, {"a.log": log})).results["name"].to_list() == ["test_mul"] * 2


def test_many_batches_give_the_rows_of_one(tmp_path, monkeypatch):
    write(tmp_path, {f"{n}.xml": suite(PASS * 2 + FAIL) for n in range(5)})
    whole = read(tmp_path).results
    monkeypatch.setattr(table, "_BATCH", 4)
    assert read(tmp_path).results.equals(whole)


@pytest.mark.parametrize(
    ("limit", "value", "data"),
    [
        ("FILE_BYTES", 1000, gzip.compress(REPORT + b" " * 1000)),
        ("UNPACKED_BYTES", 1000, zipped({f"{n}.xml": REPORT for n in range(9)})),
        ("UNPACKED_BYTES", 1000, gzip.compress(REPORT + b" " * 1000)),
        ("MEMBERS", 2, zipped({f"{n}.xml": REPORT for n in range(3)})),
        ("NESTING", 1, zipped({"b.zip": zipped(NIGHT)})),
    ],
    ids=range(5),
)
def test_limits(tmp_path, monkeypatch, limit, value, data):
    monkeypatch.setattr(limits, limit, value)
    reading = read(write(tmp_path / "n", NIGHT | {"a.zip": data}))
    assert paths(reading) == ["n/eager/shard-0.xml"]
    assert ["past the limit" in message(problem) for problem in reading.facts.problems] == [True]


def deflated(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: deflated({"a": data})])
def test_only_layers_of_bombs_are_packed_too_tightly(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "OVERPACKED_BYTES", 2**16)
    once = pack(REPORT + b" " * 2**23)
    reading = read(write(tmp_path / "n", {"once.zip": once, "twice.zip": pack(pack(once))}))
    assert [problem.source for problem in reading.facts.problems] == ["n/twice.zip"]
    assert message(reading.facts.problems[0]).endswith("10,000 times its packed size.")
    assert [path.startswith("n/once") for path in paths(reading)] == [True]


TWO = {"a.xml": suite(PASS), "b.xml": suite(FAIL)}
WHOLE = {
    "a.xml": b'<?xml version="1.0"?>\n' + REPORT,
    "b.xml": REPORT.decode().encode("utf-16"),
    "a.json": CTRF,
    "a.xml.gz": gzip.compress(REPORT, mtime=0),
    "a.zip": zipped(TWO),
    "a.tar": tarred(TWO)[:2560],
    "a.tar.xz": tarred(TWO, "xz"),
}


@pytest.mark.parametrize("name", WHOLE)
def test_no_cut_that_loses_a_result_reads_as_complete(tmp_path, name):
    data = WHOLE[name]
    step = 32 if name == "a.tar" else 1
    cuts = {f"{size}/{name}": data[:size] for size in range(0, len(data), step)}
    reading = read(write(tmp_path / "n", cuts | {f"whole/{name}": data}))
    folders = [source.split("/")[1] for source in reading.results["source"]]
    flagged = {problem.source.split("/")[1] for problem in reading.facts.problems}
    unflagged = {cut.partition("/")[0] for cut in cuts} - flagged
    assert {folders.count(folder) for folder in unflagged | {"whole"}} == {2}
    assert "whole" not in flagged


@given(order=st.permutations(["cpu/a.xml", "cpu/b.xml", "gpu", "gpu/a.xml", "c.zip"]))
def test_the_order_of_inputs_changes_nothing(tmp_path_factory, order):
    files = {"cpu/a.xml": suite(PASS), "cpu/b.xml": REPORT[:-40], "gpu/a.xml": REPORT}
    folder = write(tmp_path_factory.getbasetemp() / "order", files | {"c.zip": zipped(TWO)})
    first, second = (read(*(folder / name for name in names)) for names in (order, sorted(order)))
    assert first.facts == second.facts
    assert first.results.equals(second.results)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("gtest.html", b"<html>[  FAILED  ] Ops.{} (0 ms)\n"),
        ("gradle.txt", b"OpsTest > {} FAILED\n"),
        ("catch2.txt", b"{}\nops.cc:4: FAILED:\n\ntest cases: 3 | 2 passed | 1 failed\n"),
        ("results.csv", b"id,status\r\na.py::{},failed\r\n"),
        ("summary.md", b"| **FAIL** | `{}` |\n"),
        ("two.txt", b"--- FAIL: test_mul (0.00s)\n--- FAIL: {} (0.00s)\n"),
        (
            "two.json",
            (
                b'{"tests": [{"name": "test_mul", "status": "failed"},'
                b'{"status": "failed", "name": "{}"}]}'
            ),
        ),
        ("mixed.log", b"a.py::test_a PASSED\n== 1 passed in 0.1s ==\n--- FAIL: {} (0.00s)\n"),
        ("go.txt", b"--- FAIL: {} (0.00s)\n"),
        ("tap.txt", b"1..1\nnot ok 1 - {}\n"),
        ("report.json", b'{"tests": [{"nodeid": "a.py::{}", "outcome": "failed"}]}'),
        ("nunit.xml", b'<test-run><test-case name="{}" result="Failed"/></test-run>'),
        ("ctest.xml", b'<Site><Test Status="failed"><Name>{}</Name></Test></Site>'),
        ("pasted.md", b'```\n<testsuite><testcase name="{}"><failure/></testcase></testsuite>'),
        ("saved.html", b"<html><b>FAILED</b> a.py::{} - off</html>"),
        ("both.log", suite(PASS) + b"\nFAILED a.py::{} - off\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize(("test", "problems"), [(b"test_mul", []), (b"test_mul2", ["unreadable"])])
def test_a_failure_that_only_an_unread_file_tells_of(tmp_path, name, data, test, problems):
    assert kinds(read(write(tmp_path, NIGHT | {name: data.replace(b"{}", test)}))) == problems


def test_a_site_inside_the_input_is_not_read(tmp_path):
    site = {"site/.opboard-files": b"a.txt\n", "site/a.txt": b"FAILED a.py::test_old - off\n"}
    assert set(statuses(read(write(tmp_path, NIGHT | site)))) == {"test_add", "test_mul"}


@pytest.mark.parametrize(("tag", "status"), [("Failure", "failed"), ("ERROR", "error")])
def test_a_verdict_in_another_spelling_is_no_pass(tmp_path, tag, status):
    report = suite(f'<testcase name="t"><{tag}/></testcase>')
    assert statuses(read(write(tmp_path, {"a.xml": report}))) == {"t": status}


@pytest.mark.parametrize(
    ("line", "environment"),
    [
        (
            "lib @ git+https://ci:hunter22@example.org/a",
            {"lib": "git+https://ci:***@example.org/a"},
        ),
        ("-e git+https://ci:hunter22@example.org/a", {}),
        ("index: https://ci:hunter22@example.org", {"index": "https://ci:***@example.org"}),
        ("torch      2.11.0", {"torch": "2.11.0"}),
        ("gpu\tH200 NVL", {"gpu": "H200 NVL"}),
        ("sm90:12.4", {"sm90": "12.4"}),
        ("Access Key: 1234.5678", {"Access Key": "***"}),
        ("tiktoken==0.7.0", {"tiktoken": "0.7.0"}),
        ("cache_key: linux-cuda12.4-py3.11", {"cache_key": "linux-cuda12.4-py3.11"}),
        ("Recorded on 4 January at 02:00", {}),
        *(
            (f"{key}: abc", {key: "***"})
            for key in ("HF_TOKEN_READ", "Access Key", "PASS", "password (db)")
        ),
    ],
)
def test_lines_of_an_environment_file(tmp_path, line, environment):
    files = NIGHT | {"environment.txt": line.encode()}
    assert read(write(tmp_path, files)).facts.environment == environment


def test_environment_files_that_disagree_are_both_shown(tmp_path):
    files = {
        "a/environment.txt": b"\xef\xbb\xbfTitle\r\n\r\ngpu: H200\r\ntorch==2.11\r\n# cuda: 12\r\n",
        "b/Environment.TXT": b'gpu = "A100"\ntorch=2.11\nHF_TOKEN=abc\n',
    }
    environment = read(write(tmp_path, NIGHT | files)).facts.environment
    assert environment == {"gpu": "A100, H200", "torch": "2.11", "HF_TOKEN": "***"}


MANIFEST = Manifest(
    run=RunInfo(id="7"),
    origins={"eager": Origin(job="test", attempt=2, backend="eager")},
    jobs=(Job(name="npu", status="error"),),
    problems=(Problem(kind="lost", message="npu left nothing.", source="npu"),),
)


def test_a_manifest_declares_origins_and_flags_win(tmp_path):
    write(tmp_path, NIGHT | {MANIFEST_NAME: msgspec.json.encode(MANIFEST), "eager/b.xml": b""})
    facts = read(tmp_path, origin=Origin(backend="xla")).facts
    origin = Origin(job="test", attempt=2, backend="xla")
    assert (facts.run.id, facts.jobs, facts.sources[0].origin) == ("7", MANIFEST.jobs, origin)
    assert {p.kind: p.origin for p in facts.problems} == {
        "lost": Origin(backend="xla"),
        "cut": origin,
    }


def test_a_manifest_alone_is_an_incomplete_run(tmp_path):
    assert kinds(read(write(tmp_path, {MANIFEST_NAME: msgspec.json.encode(MANIFEST)}))) == ["lost"]


def test_manifests_of_different_runs_are_refused(tmp_path):
    runs = {f"{n}/{MANIFEST_NAME}": msgspec.json.encode(Manifest(run=RunInfo(id=n))) for n in "78"}
    write(tmp_path, runs)
    with pytest.raises(InputError, match="holds collected runs; give one"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"different runs \(7, 8\)"):
        read(tmp_path / "7", tmp_path / "8")


def test_a_manifest_below_the_top_is_not_believed(tmp_path):
    planted = {MANIFEST_NAME: msgspec.json.encode(MANIFEST)}
    write(tmp_path / "eager", planted)
    facts = read(write(tmp_path, NIGHT | {"a.zip": zipped(planted)})).facts
    assert (facts.run.id, facts.jobs, [p.kind for p in facts.problems]) == ("", (), ["partial"])


@pytest.mark.parametrize(
    ("path", "retries", "config"),
    [
        ("test-reports/python-pytest/test_ops/test_ops-1.xml", True, ""),
        ("test-reports/dist-gloo/test_ops/TEST-A-1.xml", True, "dist-gloo"),
        ("test-reports/asan/test_ops/test_ops-0123456789abcdef.xml", True, "asan"),
        ("test-reports/eager/linux/report.xml", False, ""),
    ],
)
def test_pytorch_tree(tmp_path, path, retries, config):
    for given_as in (write(tmp_path, {path: REPORT}), (tmp_path / path).parent):
        (source,) = read(given_as).facts.sources
        assert (source.retries, source.origin.config) == (retries, config)


def test_a_report_that_pytorch_did_not_rewrite_names_the_same_suite(tmp_path):
    files = {
        "python-pytest/test_ops/1.xml": suite(PASS.replace("test_ops", "test.test_ops")),
        "python-pytest/test_ops/2.xml": suite(
            '<testcase classname="T" name="b" file="test_ops.py"/>'
        ),
    }
    reading = read(write(tmp_path, files))
    assert statuses(reading).keys() == {"test_add", "b"}
    assert set(reading.results["suite"]) == {"test_ops"}


def test_a_report_format_is_one_function_and_one_line(tmp_path, monkeypatch):
    def read_tap(file, _source):
        return Report([Case("", "", "add", "failed")]) if file.head.startswith("TAP") else None

    monkeypatch.setitem(detect.FORMATS, "tap", read_tap)
    monkeypatch.chdir(write(tmp_path, {"night/ops.tap": b"TAP version 14\n"}))
    command("ingest", "night", "--run", "1")
    monkeypatch.delitem(detect.FORMATS, "tap")

    assert json.loads(command("history", "list", "--format", "json").stdout)


def test_spaces_around_a_ctrf_status_mean_nothing(tmp_path):
    tests = [{"name": "a", "status": " Passed "}, {"name": "b", "status": "failed\n"}]
    report = json.dumps({"reportFormat": "CTRF", "results": {"tests": tests}}).encode()

    assert statuses(read(write(tmp_path, {"a.json": report}))) == {"a": "passed", "b": "failed"}
