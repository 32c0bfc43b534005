import json

from playwright.sync_api import expect

from opboard.render.site import urls
from support.browsing import downloaded, fact, follow, go, listed, ready, search, tally
from support.nights import name_of
from support.sites import DIFFERENCE

NAME = "test_matches_reference_addcdiv_cuda_float16"


def test_filters_give_the_counts_of_the_run(visit):
    page = visit(urls.EXPLORER)
    for filters, expected in [
        ({}, "22,022 tests"),
        ({"status": "failing"}, "620 tests"),
        ({"status": "fallout"}, "241 tests"),
        ({"status": "missing"}, "144 tests"),
        ({"status": "skipped"}, "1,035 tests"),
        ({"backend": "inductor"}, "1,221 tests"),
        ({"change": "flaky", "backend": "aot_eager"}, "1 test"),
        ({"op": "addcdiv", "dtype": "float16", "check": "strided_inputs"}, "1 test"),
        ({"suite": "test_opinfo", "q": "ADDCDIV _float16 aot_eager"}, "1 test"),
        ({"q": "device-side  ASSERT trig"}, "242 tests with this text in a message or trace"),
        ({"q": "(.*["}, "No test matches these filters."),
        ({"op": "no such op"}, "No test matches these filters."),
        ({"status": "constructor", "page": "-3"}, "No test matches these filters."),
    ]:
        assert tally(go(page, **filters)) == expected, filters


def test_errors_are_filtered_and_ordered_by_size(visit):
    page = visit(urls.explorer(size="non-finite"))
    assert tally(page) == "21 tests"
    tags = ready(go(page, dtype="float16", order="error")).locator(".size").all_text_contents()
    sizes = [tag.partition(",")[0] for tag in tags]
    assert sizes == sorted(sizes, key=["NaN or infinity", "wrong", "imprecise", "near miss"].index)
    assert len(set(sizes)) == 4


def test_enter_in_the_search_box_opens_a_pasted_test(visit):
    page = visit()
    search(page, f"FAILED test_opinfo.py::TestOpInfoCUDA::{NAME} - Exception: Tensor-li...")
    page.keyboard.press("Enter")
    expect(fact(page, "First bad run")).to_have_text("night-4, 4 Mar 2026")
    expect(fact(page, "Last good run")).to_have_text("night-3, 3 Mar 2026")
    expect(fact(page, "Attempts")).to_have_text("3")
    expect(page.locator(".history")).to_contain_text("retried in 2 runs, then failed in 1 run")
    expect(page.locator("pre.message")).to_contain_text("Mismatched elements")
    expect(page.locator(".trace pre")).to_contain_text("Traceback")
    for label, url in [
        ("CI run", "https://ci.example.org/4"),
        ("Source", "https://git.example.org/c4/test_opinfo.py#L1"),
    ]:
        expect(page.locator(".test-links").get_by_text(label)).to_have_attribute("href", url)
    follow(page, "Op addcdiv")
    expect(page.locator("h1")).to_have_text("addcdiv")


def test_a_missing_test_has_no_result(visit):
    page = visit(urls.explorer(q="test_matches_reference_item_cuda_float32", status="missing"))
    expect(fact(page, "Last seen")).to_have_text("night-3, 3 Mar 2026")
    expect(page.locator(".test summary .status")).to_have_text("missing")
    expect(page.locator("pre.message")).to_have_count(0)


def test_the_address_restores_a_view_and_back_undoes_each_step(visit):
    page = ready(visit(urls.EXPLORER))
    page.get_by_label("Text").press_sequentially("float")
    page.get_by_role("combobox", name="Backend").select_option("eager")
    ready(page).get_by_role("button", name="failing").click()
    first_page = listed(page)
    page.get_by_role("button", name="Next").click()
    page.locator(".test summary").nth(3).click()
    message = page.locator("pre.message").inner_text()
    shown = listed(page)
    assert shown != first_page

    page.reload()
    assert listed(page) == shown
    assert page.locator("pre.message").inner_text() == message
    page.go_back()
    assert listed(page) == first_page
    page.go_back()
    page.go_back()
    expect(page.get_by_role("combobox", name="Backend")).to_have_value("")
    expect(page.get_by_label("Text")).to_have_value("float")
    page.go_back()
    assert tally(page) == "22,022 tests"


def test_the_filtered_list_downloads_whole_with_its_messages_as_they_are(open_site, small_site):
    rows = downloaded(open_site(small_site, urls.explorer(backend="eager")))
    assert len(rows) == 96
    first = rows[0]
    assert (first["name"], first["account"]) == (name_of("add", "float32"), "base")
    assert first["message"] == DIFFERENCE


def test_failures_are_filtered_by_account_as_the_overview_counts_them(visit, example_site):
    page = visit(urls.EXPLORER)
    accounts = json.loads((example_site / "api/index.json").read_bytes())["accounts"]
    assert len(accounts) == 4
    for account, count in accounts.items():
        assert tally(go(page, account=account)).startswith(f"{count} test"), account


def test_filters_by_known_entry_and_by_failing_only_here(open_site, small_site):
    page = open_site(small_site, urls.EXPLORER)
    assert listed(go(page, known=1)) == [name_of("abs", "bool")] * 2  # a stale entry
    assert listed(go(page, known=2)) == [name_of("log", "float32")]
    expect(page.locator("[name=known] option:checked")).to_have_text("2. Not written yet")
    assert listed(go(page, only="here", backend="inductor")) == [name_of("log", "float32")]
    expect(ready(go(page, known=2, run="night-2")).locator(".tool .notice")).to_have_text(
        "Only the latest run has “Known entry”."
    )


def test_the_menu_of_runs_opens_an_earlier_one_and_names_an_unknown_one(open_site, small_site):
    page = ready(open_site(small_site, urls.explorer(op="sum", status="failing")))
    assert listed(page) == []
    page.get_by_role("combobox", name="Run").select_option("night-1")
    expect(page.locator("pre.message")).to_have_text("ValueError: first")
    assert listed(go(page, run="v1", q="valueerror: FIRST")) == [name_of("sum", "int64")]
    assert listed(go(page, run="night-9")) == []
    expect(page.locator(".tool .notice")).to_contain_text("no run night-9")


def test_arrow_keys_in_a_menu_make_one_step_to_go_back(open_site, small_site):
    page = ready(open_site(small_site, urls.EXPLORER))
    menu = page.get_by_role("combobox", name="Op")
    for _ in range(3):
        menu.press("ArrowDown")
    expect(menu).to_have_value("cos")
    page.go_back()
    expect(menu).to_have_value("")
