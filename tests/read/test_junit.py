from datetime import UTC, datetime

import pytest

from opboard.errors import InputError
from support.reports import FAIL, PASS, kinds, read_data, statuses, suite

BOTH = {"test_add": "passed", "test_mul": "failed"}


def case(children="", attributes=""):
    return f'<testcase classname="TestOps" name="t" {attributes}>{children}</testcase>'


@pytest.mark.parametrize(
    ("producer", "cases", "expected"),
    [
        ("ops", case("<skipped/><error/><failure/>"), ("failed", False, 1)),
        ("ops", case("", 'status="notrun"'), ("skipped", False, 1)),
        ("ops", case("", 'status="FAILED"'), ("failed", False, 1)),
        ("ops", case("<failure/>", 'status="disabled"'), ("failed", False, 1)),
        ("ops", case("<flakyFailure/><flakyError/>"), ("passed", True, 3)),
        ("ops", case("<failure/><rerunFailure/>"), ("failed", False, 2)),
        ("ops", case() + case(), ("passed", False, 1)),
        ("ops", case("<failure/>") + case(), ("failed", False, 1)),
        ("ops", case() + case("<skipped/>"), ("passed", False, 1)),
        ("pytest", case() + case(), ("passed", True, 2)),
        ("pytest", case("<failure/>") + case(), ("failed", False, 1)),
        ("pytest", case() + case("<failure/>") + case("<error/>"), ("failed", False, 2)),
        ("pytest", case() + case("<skipped/>"), ("failed", False, 2)),
        ("ops", case('<error type="UnexpectedSuccess"/>'), ("failed", False, 1)),
        ("pytest", case("<rerun/><rerun/>"), ("passed", True, 3)),
        ("pytest", case("<rerun/><skipped/>"), ("skipped", False, 2)),
        ("pytest", case("<rerun/>") * 2 + case("<failure/>"), ("failed", False, 3)),
    ],
)
def test_outcome(tmp_path, producer, cases, expected):
    reading = read_data(tmp_path, suite(cases, f'name="{producer}"'))
    assert reading.results.select("status", "flaky", "attempts").rows() == [expected]


@pytest.mark.parametrize(
    ("name", "attributes", "expected"),
    [
        ("pytest", 'classname="a.test_b.TestC"', "a.test_b"),
        ("pytest", 'classname="a.test_b.TestC" file="a/base.py"', "a.test_b"),
        ("pytest", 'classname="TestC" file="a/test_b.py"', "a.test_b"),
        ("pytest", 'classname="TestC"', ""),
        ("shard-3", 'classname="test_b.TestC"', "test_b"),
        ("TestC-20270104040058", 'classname="TestC"', "TestC"),
        ("org.ops.NormTest", 'classname="org.ops.NormTest"', "org.ops.NormTest"),
        ("Pool", 'classname="Pool" file="pool_test.cc"', "pool_test.cc"),
        ("Pool", 'classname="Pool" file="/runner-7/pool_test.cc"', "Pool"),
    ],
)
def test_suite(tmp_path, name, attributes, expected):
    data = suite(f'<testcase name="t" {attributes}/>', f'name="{name}"')
    assert read_data(tmp_path, data).results["suite"].to_list() == [expected]


@pytest.mark.parametrize(
    ("type_name", "dtype"),
    [
        ("unsigned char", "unsigned char"),
        ("long double", "long double"),
        ("caffe::GPUDevice&lt;float>", "float"),
        ("std::vector&lt;int>", None),
        ("Point", None),
    ],
)
def test_a_typed_test_has_its_dtype(tmp_path, type_name, dtype):
    data = suite(case("", f'type_param="{type_name}"'), 'name="Typed/0"')
    assert read_data(tmp_path, data).results["dtype"].to_list() == [dtype]


def test_a_message_that_pytest_shortened_ends_with_an_ellipsis(tmp_path):
    failure = '<failure message="off&#10;[+6 more lines; full report in element text]"/>'
    assert read_data(tmp_path, suite(case(failure))).results["message"][0] == "off\n…"


def crashes(*workers):
    error = """<error message='failed on setup with "worker &apos;gw{}&apos; crashed'/>"""
    return "".join(f'<testcase name="t{n}">{error.format(n)}</testcase>' for n in workers)


def test_namesakes_in_nested_suites_are_different_tests(tmp_path):
    inner = "".join(
        f'<testsuite name="{n}">{case("", "file=" + repr("a.js"))}</testsuite>' for n in "xy"
    )
    reading = read_data(tmp_path, suite(inner, 'name="outer"'))
    assert reading.results["suite"].to_list() == ["a.js / outer / x", "a.js / outer / y"]


@pytest.mark.parametrize(
    ("header", "cases", "problems"),
    [
        ('name="pytest" tests="6"', "", ["partial"]),
        ('name="pytest" tests="0"', "", ["lost"]),
        ('name="pytest" tests="9"', PASS, []),  # subtests
        ('name="pytest"', crashes(0) + PASS, []),
        ('name="pytest"', PASS + crashes(0), ["died"]),
        ('name="pytest"', crashes(0, 1, 2, 3, 4) + PASS, ["died"]),  # one worker, four restarts
        ('name="pytest"', crashes(1, 2, 3, 4, 5) + PASS, []),
        ('name="pytest"', "<testcase/>" + crashes(0) + PASS, []),  # the crash was retried
        ('name="pytest"', crashes(0) + PASS + "<testcase/>", ["died"]),
        ('name="pytest"', "<testcase/>" + PASS, ["died"]),
        ('name="pytest" failures="1"', PASS, ["partial"]),
        ('name="pytest" failures="3"', FAIL, ["partial"]),
        ('name="ops" tests="9"', PASS, ["partial"]),
        ('name="ops" tests="3" skipped="2"', PASS, []),
        ('name="ops" tests="3" failures="2"', case("<flakyFailure/>" * 2), []),
        ('name="ops"', PASS + '<error message="no device"/>', ["load"]),
        (
            'name="ops"',
            '<testcase classname="p" name="[build failed]"><error/></testcase>',
            ["load"],
        ),
        ('name="ops"', '<testcase name="tearDownClass (m.C)"><error/></testcase>', []),
        (
            'name="pytest"',
            '<testcase classname="pytest" name="internal"><error/></testcase>',
            ["died"],
        ),
    ],
)
def test_what_is_absent(tmp_path, header, cases, problems):
    assert kinds(read_data(tmp_path, suite(cases, header))) == problems


@pytest.mark.parametrize(
    "data",
    [
        suite().decode().encode("utf-16"),
        suite().decode().encode("utf-8-sig"),
        b'\r\n<?xml version="1.0"?>\r\n' + suite(),
        b'<?xml version="1.0" encoding="utf-16"?>' + suite(),
        b"<!DOCTYPE testsuites>" + suite(),
        b"Test results\n" + suite(),
        suite() + b"\0" * 50,
        suite().replace(b"off", b"\x1b[31m\x00 &#27; &#x0; a & b &nbsp; \xff"),
        suite().replace(b"<testsuites>", b'<testsuites xmlns="urn:junit">'),
        b"".join(b'<?xml version="1.0"?>' + suite(one) for one in (PASS, FAIL)),
        suite(f"{PASS}{FAIL}<system-out>{'x' * 11_000_000}</system-out>"),
    ],
    ids=range(11),
)
def test_untidy_files_read_like_a_clean_one(tmp_path, data):
    reading = read_data(tmp_path, data)
    assert (statuses(reading), kinds(reading)) == (BOTH, [])


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("0,25", 0.25),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("2s", 2),
        ("NaN", None),
        ("?", None),
    ],
)
def test_seconds(tmp_path, written, seconds):
    reading = read_data(tmp_path, suite(case("", f'time="{written}"')))
    assert reading.results["seconds"].to_list() == [seconds]


@pytest.mark.parametrize(
    ("written", "hour"),
    [("2027-01-04T04:00:00+02:00", 2), ("2027-01-04 04:00:00", 4), ("0001-01-01T00:00:00", None)],
)
def test_time_of_the_run(tmp_path, written, hour):
    reading = read_data(tmp_path, suite(PASS, f'timestamp="{written}"'))
    assert reading.facts.run.time == (hour and datetime(2027, 1, 4, hour, tzinfo=UTC))


def test_a_case_property_wins_over_that_of_its_suite(tmp_path):
    def properties(**values):
        items = "".join(f'<property name="{k}" value="{v}"/>' for k, v in values.items())
        return f"<properties>{items}</properties>"

    cases = (
        properties(backend="npu", op="add", commit="abc") + case() + case(properties(backend="cpu"))
    )
    reading = read_data(tmp_path, suite(cases))
    assert reading.results.select("backend", "op").rows() == [("npu", "add"), ("cpu", "add")]
    assert reading.facts.run.commit == "abc"


def test_a_cut_keeps_earlier_cases_and_names_the_open_one(tmp_path):
    reading = read_data(tmp_path, suite().partition(b"<failure")[0])
    assert statuses(reading) == {"test_add": "passed"}
    assert [(p.kind, p.test) for p in reading.facts.problems] == [("cut", "test_mul")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_expanded(tmp_path, encoding):
    text = '<!DOCTYPE testsuites [<!ENTITY a "aaaa">]>' + suite().decode().replace("off", "&a;")
    with pytest.raises(InputError) as refused:
        read_data(tmp_path, text.encode(encoding))
    assert refused.value.problem.reason == "entities"


def test_endless_nesting_is_a_problem(tmp_path):
    data = suite("<testsuite>" * 5000 + PASS + "</testsuite>" * 5000)
    assert kinds(read_data(tmp_path, data)) == ["unreadable"]
