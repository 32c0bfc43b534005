import csv
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from opboard.render.site import urls
from support.browsing import fact, follow, ready, search, tally

NAME = "test_matches_reference_addcdiv_cuda_float16"


def names(page):
    return ready(page).locator(".test .what code").all_text_contents()


def go(page, /, **filters):
    """Change the view as the back button does, which spares loading the data again."""
    script = "q => { history.pushState(null, '', q); dispatchEvent(new Event('popstate')) }"
    ready(page).evaluate(script, f"?{urlencode(filters)}")
    return page


def test_filters_give_the_counts_of_the_run(visit):
    page = visit(urls.EXPLORER)
    for filters, expected in [
        ({}, "22,022 tests"),
        ({"status": "failing"}, "620 tests"),
        ({"status": "fallout"}, "241 tests"),
        ({"status": "missing"}, "144 tests"),
        ({"status": "skipped"}, "1,035 tests"),
        ({"backend": "inductor"}, "1,221 tests"),
        ({"change": "broke", "backend": "aot_eager"}, "1 test"),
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


def test_an_id_is_found_however_it_was_printed(visit):
    page = visit(urls.EXPLORER)
    node = f"test_opinfo.py::TestOpInfoCUDA::{NAME}"
    for line in [
        NAME,
        f"  {node} ",
        f"FAILED test/{node} - Exception: Tensor-likes are not close!",
        f"FAILED [0.0561s] {node}",
        f"2026-03-04T02:10:11.1234567Z [gw3] [ 42%] FAILED {node}",
        f"{node} FAILED [ 12%]",
        f"pytest 'test\\{node}' -x",
        f"test_opinfo.TestOpInfoCUDA.{NAME}",
        f"FAIL: {NAME} (__main__.TestOpInfoCUDA.{NAME})",
        f"{NAME} (test_opinfo.TestOpInfoCUDA) ... FAIL",
        f"PYTORCH_OPINFO_SAMPLE_INPUT_INDEX=2 python test_opinfo.py TestOpInfoCUDA.{NAME}",
        f"______ TestOpInfoCUDA.{NAME} ______",
        f"python test_opinfo.py -k {NAME}",
    ]:
        assert set(names(go(page, q=line))) == {NAME}, line


def test_enter_in_the_search_box_opens_a_pasted_test(visit):
    page = visit()
    search(page, f"FAILED test_opinfo.py::TestOpInfoCUDA::{NAME} - Exception: Tensor-li...")
    page.keyboard.press("Enter")
    expect(fact(page, "First bad run")).to_have_text("night-4")
    expect(fact(page, "Last good run")).to_have_text("night-3")
    expect(fact(page, "Attempts")).to_have_text("3")
    expect(page.locator(".history")).to_contain_text("retried in 2 runs, then failed in 1 run")
    expect(page.locator("pre.message")).to_contain_text("Mismatched elements")
    page.get_by_text("Trace", exact=True).click()
    expect(page.locator(".trace pre")).to_contain_text("Traceback")
    for label, url in [
        ("CI run", "https://ci.example.org/4"),
        ("Source", "https://git.example.org/c4/test_opinfo.py#L1"),
        ("Commits since it passed", "https://git.example.org/c3...c4"),
    ]:
        expect(page.locator(".test-links").get_by_text(label)).to_have_attribute("href", url)
    follow(page, "Op addcdiv")
    expect(page.locator("h1")).to_have_text("addcdiv")


def test_a_phrase_is_found_in_errors_though_names_have_its_words(visit):
    kinds = search(visit(), "at index").locator(".kind")
    expect(kinds.filter(has_text="Test").first).to_be_visible()
    expect(kinds.filter(has_text="Error").first).to_be_visible()


def test_a_missing_test_has_no_result(visit):
    page = visit(urls.explorer(q="test_matches_reference_item_cuda_float32", status="missing"))
    expect(fact(page, "Last seen")).to_have_text("night-3")
    expect(page.locator(".test .status")).to_have_text("missing")
    expect(page.locator("pre.message")).to_have_count(0)


def test_the_address_restores_a_view_and_back_undoes_each_step(visit):
    page = ready(visit(urls.EXPLORER))
    page.get_by_label("Text").press_sequentially("float")
    page.get_by_role("combobox", name="Backend").select_option("eager")
    ready(page).get_by_role("button", name="failing").click()
    first_page = names(page)
    page.get_by_role("button", name="Next").click()
    page.locator(".test summary").nth(3).click()
    message = page.locator("pre.message").inner_text()
    shown = names(page)
    assert shown != first_page

    page.reload()
    assert names(page) == shown
    assert page.locator("pre.message").inner_text() == message
    page.go_back()
    assert names(page) == first_page
    page.go_back()
    page.go_back()
    expect(page.get_by_role("combobox", name="Backend")).to_have_value("")
    expect(page.get_by_label("Text")).to_have_value("float")
    page.go_back()
    assert tally(page) == "22,022 tests"


def test_the_filtered_list_downloads_whole(visit):
    page = ready(visit(urls.explorer(status="failing")))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 620
    assert (rows[0]["name"], rows[0]["change"]) == (NAME, "broke")
    assert "\nMismatched elements" in rows[0]["message"]


@pytest.mark.parametrize("typed", ["nn.functional.conv2d", "CONV2D functional"])
def test_a_table_filters_as_one_types_and_remembers(visit, typed):
    page = visit(urls.OPS)
    rows = page.locator("tbody tr:visible > th")
    page.get_by_label("Filter ops").fill(typed)
    expect(rows).to_have_text(["nn_functional_conv2d"])
    page.reload()
    expect(rows).to_have_text(["nn_functional_conv2d"])
    page.go_back()
    expect(rows).to_have_count(695)
