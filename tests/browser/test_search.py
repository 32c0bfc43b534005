"""What typed and pasted text finds, in the search box, the explorer, tables and addresses."""

from playwright.sync_api import expect

from opboard.render.site import urls
from support.browsing import go, listed, ready, search, tally
from support.nights import name_of
from support.sites import QUOTED, QUOTING

NAME = "test_matches_reference_addcdiv_cuda_float16"
NODE = f"test_opinfo.py::TestOpInfoCUDA::{NAME}"


def test_an_id_is_found_however_it_was_printed(visit):
    page = visit(urls.EXPLORER)
    for line in [
        NAME,
        f"  {NODE} ",
        f"FAILED test/{NODE} - Exception: Tensor-likes are not close!",
        f"FAILED [0.0561s] {NODE}",
        f"2026-03-04T02:10:11.1234567Z [gw3] [ 42%] FAILED {NODE}",
        f"{NODE} FAILED [ 12%]",
        f"pytest 'test\\{NODE}' -x",
        f"test_opinfo.TestOpInfoCUDA.{NAME}",
        f"FAIL: {NAME} (__main__.TestOpInfoCUDA.{NAME})",
        f"{NAME} (test_opinfo.TestOpInfoCUDA) ... FAIL",
        f"PYTORCH_OPINFO_SAMPLE_INPUT_INDEX=2 python test_opinfo.py TestOpInfoCUDA.{NAME}",
        f"______ TestOpInfoCUDA.{NAME} ______",
        f"python test_opinfo.py -k {NAME}",
        f"`{NAME}`",
        f"- [ ] `{NODE}` fails since Monday",
        f"\x1b[31mFAILED\x1b[0m test_opinfo.py::\x1b[1mTestOpInfoCUDA::{NAME}\x1b[0m - Exception",
        f"^[[31mFAILED^[[0m {NODE}^[[0m",
        f"[31mFAILED[0m test_opinfo.py::[1mTestOpInfoCUDA::{NAME}[0m",
    ]:
        assert set(listed(go(page, q=line))) == {NAME}, line


def test_a_pasted_line_means_its_own_test_and_not_one_that_its_message_names(open_site, small_site):
    page = open_site(small_site, urls.EXPLORER)
    message = f"KeyError: left over by TestCommonCUDA.{QUOTED}"
    line = f"FAILED test_ops.py::TestCommonCUDA::{QUOTING} - {message}"
    assert set(listed(go(page, q=line))) == {QUOTING}
    assert listed(go(page, q=line.replace(QUOTING, "test_elsewhere"))) == []


def test_all_tests_matching_has_those_by_name_and_those_by_error(open_site, small_site):
    page = open_site(small_site)
    found = search(page, QUOTED)
    expect(found.locator(".kind")).to_have_text(["Test", "Test", "Error", "Explorer"])
    found.filter(has_text="All tests matching").click()
    assert tally(page) == "3 tests, 1 of them with this text in a message or trace"
    assert listed(page) == [QUOTED, QUOTED, QUOTING]
    assert listed(go(page, q=QUOTED, **{"in": "names"})) == [QUOTED, QUOTED]
    assert listed(go(page, q=QUOTED, **{"in": "errors"})) == [QUOTING]


def test_a_phrase_is_found_in_errors_though_names_have_its_words(visit):
    kinds = search(visit(), "at index").locator(".kind")
    expect(kinds.filter(has_text="Test").first).to_be_visible()
    expect(kinds.filter(has_text="Error").first).to_be_visible()


def test_any_spelling_of_a_name_keeps_the_tests_of_that_name_and_no_more(visit):
    page = visit(urls.EXPLORER)
    for filters, *others in [
        ({"dtype": "float16", "backend": "eager"}, {"q": "float16 eager"}, {"q": "EAGER fp16"}),
        ({"dtype": "float16"}, {"dtype": "fp16"}, {"dtype": "torch.half"}),
        ({"dtype": "bfloat16"}, {"dtype": "bf16"}, {"q": "bf16"}),
        ({"op": "add"}, {"op": "torch.add"}, {"op": "aten::add"}, {"q": "aten::add"}),
        ({"op": "nn_functional_conv2d"}, {"op": "torch.nn.functional.conv2d"}, {"op": "conv2d"}),
    ]:
        expected = tally(go(page, **filters)), listed(page)
        assert expected[1]
        for other in others:
            assert (tally(go(page, **other)), listed(page)) == expected, other
    expect(page.get_by_role("combobox", name="Op")).to_have_value("nn_functional_conv2d")


def test_any_spelling_finds_the_page_and_the_row(visit):
    page = visit(urls.OPS)
    rows = page.locator("tbody tr:visible > th")
    for typed, op in [
        ("torch.add", "add"),
        ("aten::add", "add"),
        ("torch.nn.functional.conv2d", "nn_functional_conv2d"),
        ("torch.linalg.eig", "linalg_eig"),
    ]:
        expect(search(page, typed).first.locator(".found")).to_have_text(op)
        page.get_by_label("Filter ops").first.fill(typed)
        expect(rows).to_have_text([op])
    expect(search(page, "BatchNormalization").first).to_contain_text("nn_functional_batch_norm")
    for typed, dtype in [("fp16", "float16"), ("bf16", "bfloat16")]:
        expect(search(page, typed).first.locator(".found")).to_have_text(dtype)


def test_a_table_of_tests_is_filtered_by_whole_names(visit):
    page = visit(urls.backend("eager"))
    box = page.get_by_label("Filter this table").first
    rows = box.locator("xpath=../following-sibling::div[1]").locator("tbody tr:visible")
    for typed in ("float16", "fp16"):
        box.fill(typed)
        expect(rows.filter(has_not_text="_float16")).to_have_count(0)
        expect(rows.first).to_be_visible()


def test_a_table_filters_as_one_types_and_remembers(visit):
    page = visit(urls.OPS)
    rows = page.locator("tbody tr:visible > th")
    page.get_by_label("Filter ops").fill("CONV2D functional")
    expect(rows).to_have_text(["nn_functional_conv2d"])
    page.reload()
    expect(rows).to_have_text(["nn_functional_conv2d"])
    page.go_back()
    expect(rows).to_have_count(695)


def test_a_result_lands_on_screen_with_its_trace_unfolded(visit):
    page = visit(viewport={"width": 900, "height": 500})
    search(page, f"FAILED {NODE} - Exception").first.click()
    expect(ready(page).locator(".test > summary")).to_be_in_viewport()
    expect(page.locator(".trace pre")).to_be_visible()
    expect(page.locator(".test > summary")).to_be_in_viewport()


def test_known_and_flaky_tests_are_marked(open_site, small_site):
    page = open_site(small_site)
    for op, tag in [("log", "known"), ("neg", "flaky")]:
        name = name_of(op, "float32")
        expect(search(page, f"{name} inductor").first).to_contain_text(f"inductor · {tag}")
    for view, tag in [
        (urls.explorer(op="log", status="failing"), "known"),
        (urls.explorer(op="neg", dtype="float32", backend="inductor"), "flaky"),
        ("compare.html?by=backend&base=eager&head=inductor&op=log", "known"),
    ]:
        page.goto(view)
        expect(page.locator(f".test > summary .tag.{tag}")).to_have_text([tag])
