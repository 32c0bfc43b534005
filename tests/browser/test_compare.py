import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from opboard.render.text.wording import CHANGES
from support.browsing import ready, tally
from support.commands import command
from support.histories import store_random_history
from support.nights import WRONG, case, store, write_report


def counts(page):
    chips = ready(page).locator("[data-part=changes] button").all_inner_texts()
    return {chip.split(" ", 1)[1]: int(chip.split()[0].replace(",", "")) for chip in chips}


def counts_of(diff):
    changes = ("broke", "flaky", "fixed", "silenced", "missing", "added")
    return {CHANGES[change]: len(diff[change]) for change in changes}


def test_a_random_history_compares_as_the_diff_command_has_it(open_site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store_random_history(tmp_path, seed=3, nights=7)
    command("build")
    page = open_site(tmp_path / "site")
    for base, head in [(0, 1), (3, 4), (5, 6), (1, 5), (4, 6), (6, 5), (5, 2)]:
        diff = command("diff", f"night-{base}", f"night-{head}", "--format=json")
        page.goto(f"compare.html?base=night-{base}&head=night-{head}")
        assert counts(page) == counts_of(json.loads(diff.stdout)), (base, head)


@pytest.mark.parametrize(("base", "head"), [("night-1", "night-2"), ("night-4", "night-2")])
def test_runs_compare_as_the_diff_command_has_it(visit, opboard, example_site, base, head):
    printed = opboard("diff", base, head, "--format", "json", cwd=example_site.parent)
    diff = json.loads(printed.stdout)
    page = visit(f"compare.html?base={base}&head={head}")
    assert counts(page) == counts_of(diff)
    expect(page.locator(".tool .notice")).to_have_count(int(base == "night-4"))
    expect(page.locator(".environment")).to_contain_text("allow_tf32")


def test_the_latest_two_runs_come_first_and_choices_are_remembered(visit):
    page = visit("compare.html")
    assert counts(page)["missing"] == 144
    expect(page.locator(".tool .notice")).to_contain_text("night-4 is incomplete")
    page.get_by_role("button", name="Swap").click()
    page.get_by_role("button", name="144 added").click()
    page.get_by_label("Text").fill("item float32")
    page.reload()
    expect(page.locator(".test .statuses")).to_have_text("missing → failed")
    for _ in range(3):
        page.go_back()
    assert counts(page)["missing"] == 144


def test_releases_stand_for_runs_and_an_unknown_run_is_named(visit):
    page = ready(visit("compare.html?base=v1.0&head=night-9"))
    expect(page.get_by_role("combobox", name="Base")).to_have_value("night-1")
    expect(page.locator(".tool .notice")).to_contain_text("no run night-9")
    page.get_by_role("combobox", name="Head").select_option("night-1")
    expect(page.locator(".tool .notice")).to_contain_text("nothing to compare")
    assert counts(page) == {}


def test_backends_of_one_run(visit):
    page = ready(visit("compare.html"))
    page.get_by_role("combobox", name="Compare").select_option("Two backends")
    for label, value in [("Run", "night-1"), ("Base", "eager"), ("Head", "inductor")]:
        page.get_by_role("combobox", name=label).select_option(value)
    assert "1,221 tests in common" in tally(page)
    assert counts(page)["only on eager"] == 12_118 - 1_221
    page.get_by_label("Text").fill("item float32")
    expect(page.locator(".test .statuses")).to_have_text("passed → failed")


def test_ids_that_spell_their_device_pair_up_and_classes_stay_apart(open_site, tmp_path):
    for device, result in [("cuda", "pass"), ("xpu", WRONG)]:
        name = f"test_out_add_{device}_float32"
        cases = [
            case(name, result, f"test_ops.TestCommon{device.upper()}"),
            case(name, "pass", f"test_meta.TestMeta{device.upper()}"),
        ]
        write_report(tmp_path / "night" / device / "junit.xml", cases)
    thunder = [
        case(
            f"test_core_vs_torch_consistency_abs_{executor}_cuda_thunder.dtypes.float32",
            result,
            "thunder.tests.test_ops",
        )
        for executor, result in [("nvfuser", "pass"), ("torch", WRONG)]
    ]
    write_report(tmp_path / "night" / "thunder.xml", thunder)
    subprocess.run([sys.executable, "-m", "opboard", "build", "night"], cwd=tmp_path, check=True)
    page = open_site(tmp_path / "site", "compare.html?by=backend&base=cuda&head=xpu")
    assert tally(page) == "1 test failing on xpu, not on cuda. The two have 2 tests in common."

    page.goto("compare.html?by=backend&base=nvfuser&head=torch")
    assert tally(page) == "1 test failing on torch, not on nvfuser. The two have 1 test in common."

    page.goto("explorer.html?q=FAILED test/test_meta.py::TestMetaXPU::test_out_add_xpu_float32")
    expect(page.locator(".test .status")).to_have_text("passed")


def test_a_long_history_keeps_each_run_in_its_place(open_site, tmp_path):
    for night in range(1, 20):
        cases = [case("test_out_add_cuda_float32", WRONG if night == 18 else "pass")]
        store(tmp_path / "history", write_report(tmp_path / "report.xml", cases), night)
    subprocess.run([sys.executable, "-m", "opboard", "build"], cwd=tmp_path, check=True)
    page = open_site(tmp_path / "site", "compare.html?base=night-17&head=night-18")
    assert tally(page).startswith("1 test broke")
