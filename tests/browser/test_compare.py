import json
from itertools import permutations

import msgspec
from playwright.sync_api import expect

from opboard.analyse.model import EnvironmentChange
from opboard.render.site import urls
from opboard.render.text.wording import CHANGES, setting
from support.browsing import go, listed, ready, tally
from support.commands import command
from support.histories import OTHER, store_random_history
from support.nights import WRONG, case, name_of, store, write_report
from support.sites import DIFFERENCE


def counts(page):
    chips = ready(page).locator("[data-part=changes] button").all_inner_texts()
    return {chip.split(" ", 1)[1]: int(chip.split()[0].replace(",", "")) for chip in chips}


def assert_as_diff(page, folder, base, head, *, is_next=False):
    """Every list of changes, and the environment. Times are known only from one run to the next."""
    printed = command("diff", base, head, "--history", folder / "history", "--format=json")
    diff = json.loads(printed.stdout)
    changes = [change for change in CHANGES if is_next or change != "slower"]
    assert counts(go(page, base=base, head=head)) == {CHANGES[c]: len(diff[c]) for c in changes}
    environment = msgspec.convert(diff["environment"], list[EnvironmentChange])
    assert page.locator(".environment dl > div").all_text_contents() == [
        f"{setting(change)}{change.old or 'not set'} → {change.new}" for change in environment
    ]


def test_a_random_history_compares_as_the_diff_command_has_it(open_site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store_random_history(tmp_path, seed=3, nights=7)
    command("build")
    page = open_site(tmp_path / "site", "compare.html")
    for base, head in [(0, 1), (3, 4), (5, 6), (0, 3), (1, 5), (4, 6), (6, 5), (5, 2)]:
        assert_as_diff(page, tmp_path, f"night-{base}", f"night-{head}", is_next=head == base + 1)


def test_every_pair_of_runs_compares_as_the_diff_command_has_it(open_site, small_site):
    page = open_site(small_site, "compare.html")
    for base, head in permutations(range(1, 5), 2):
        runs = f"night-{base}", f"night-{head}"
        assert_as_diff(page, small_site.parent, *runs, is_next=head == base + 1)
    assert counts(go(page, base="night-3", head="night-4"))["slower"] == 1
    far = counts(go(page, base="night-1", head="night-4"))
    assert (far["far worse"], far["failing differently"]) == (1, 1)


def test_real_runs_compare_as_the_diff_command_has_it(visit, example_site):
    page = visit("compare.html")
    assert_as_diff(page, example_site.parent, "night-4", "night-2")
    expect(page.locator(".tool .notice")).to_contain_text("night-4 is incomplete")
    expect(page.locator(".environment")).to_contain_text("allow_tf32")


def test_a_test_opens_to_both_sides_with_the_failing_one_first(open_site, small_site):
    page = open_site(small_site, "compare.html?by=backend&base=eager&head=inductor&op=add")
    assert tally(page).startswith("1 test failing on eager, passing on inductor")
    sides = page.locator(".side")
    expect(sides.locator("h2")).to_have_text(["On eager", "On inductor"])
    expect(sides.first.locator("pre.message")).to_have_text(DIFFERENCE)
    expect(sides.last.locator("pre.message")).to_have_count(0)
    expect(page.locator(".gist")).to_contain_text("Lists differ")

    go(page, by="backend", base="eager", head="inductor", change="different")
    expect(sides.locator("pre.message")).to_have_text(["IndexError: there", "TypeError: here"])

    # The test was skipped on the second night, so the first stands for the base.
    go(page, base="night-2", head="night-4", change="different")
    expect(sides.locator("h2")).to_have_text(["Head", "Base"])
    expect(sides.locator(".chosen-run a")).to_have_text(["night-4", "night-1"])
    expect(sides.locator("pre.message")).to_have_text([OTHER, WRONG])


def test_the_explorers_filters_narrow_every_list(open_site, small_site):
    page = open_site(small_site, "compare.html?base=night-1&head=night-4")
    assert counts(page)["broke"] == 3
    page.get_by_role("combobox", name="Backend").select_option("inductor")
    assert {label: n for label, n in counts(page).items() if n} == {"broke": 2}
    page.get_by_role("combobox", name="Failure is").select_option("known")
    assert listed(page) == [name_of("log", "float32")]
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_label("Text").fill("ValueError: first")  # only the base has it
    assert tally(page).startswith("1 test fixed")


def test_the_address_pins_both_runs(open_site, small_site):
    page = ready(open_site(small_site, "compare.html"))
    assert page.url.endswith("?base=night-3&head=night-4")
    page.get_by_role("combobox", name="Compare").select_option("backend")
    assert ready(page).url.endswith("?by=backend&run=night-4&base=eager&head=inductor")


def test_the_fixed_tests_of_a_release_open_as_such(open_site, small_site):
    page = open_site(small_site, urls.release("v2"))
    page.get_by_role("link", name="1 fixed").click()
    assert listed(page) == [name_of("sum", "int64")]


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


def test_ids_that_spell_their_device_pair_up_and_classes_stay_apart(
    open_site, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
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
    command("build", "night")
    page = open_site(tmp_path / "site", "compare.html?by=backend&base=cuda&head=xpu")
    assert tally(page) == "1 test failing on xpu, not on cuda. The two have 2 tests in common."

    page.goto("compare.html?by=backend&base=nvfuser&head=torch")
    assert tally(page) == "1 test failing on torch, not on nvfuser. The two have 1 test in common."

    page.goto("explorer.html?q=FAILED test/test_meta.py::TestMetaXPU::test_out_add_xpu_float32")
    expect(page.locator(".test .statuses")).to_have_text("passed")


def test_a_long_history_keeps_each_run_in_its_place(open_site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for night in range(1, 20):
        cases = [case("test_out_add_cuda_float32", WRONG if night == 18 else "pass")]
        store(tmp_path / "history", write_report(tmp_path / "report.xml", cases), night)
    command("build")
    page = open_site(tmp_path / "site", "compare.html?base=night-17&head=night-18")
    assert tally(page).startswith("1 test broke")
