"""Each kind of reader gets their answers within two clicks of the front page."""

import re

from playwright.sync_api import expect

from support.browsing import fact, follow, search, tab, table, tally

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


def test_whoever_is_on_call(visit):
    page = visit(**CLIPBOARD)
    # Did everything run? How many causes?
    expect(page.locator("h1")).to_contain_text(re.compile(r"Incomplete run: 620 .* \d+ causes"))
    expect(page.locator(".notice")).to_contain_text("test_matches_reference_cumsum_cuda_float32")
    # Is it one op, one dtype, one backend or one crash?
    crash = page.locator(".findings li", has_text="test_strided_inputs_index_select_cuda_float32")
    expect(crash).to_contain_text(re.compile("on eager .* 241 later tests"))
    # Did the environment change?
    expect(page.locator(".facts div", has_text="allow_tf32")).to_contain_text("1 → 0")
    # What broke?
    expect(table(page, "Broke")).to_contain_text("test_strided_inputs_index_select_cuda_float32")

    crash.get_by_role("link", name="The error").click()
    expect(page.locator("h1")).to_contain_text("device-side assert triggered")
    page.get_by_role("button", name="Copy issue text").click()
    assert "device-side assert triggered" in page.evaluate("navigator.clipboard.readText()")


def test_a_backends_owner(visit):
    page = visit()
    follow(page, "aot_eager")
    expect(table(page, "Fails only here")).to_contain_text("combinations_cuda_float16")
    expect(table(page, "Fails only here")).not_to_contain_text("as_strided_partial_views")
    never_run = table(page, "Ops that never run").locator("tr", has_text="output is random")
    expect(never_run).to_contain_text("bernoulli")
    # The rate rose, and only because failing tests vanished with their shard.
    expect(page.locator(".facts div", has_text="Vanished")).to_contain_text("+")
    expect(table(page, "Missing tests")).to_contain_text("item_cuda_float32")

    tab(page, "Known")
    expect(table(page, "Stale entries")).to_contain_text("TF32 is less precise")
    expect(table(page, "Stale entries")).not_to_contain_text("Depends on the data")


def test_a_contributor(visit):
    """Two tests fail in a pull request. The one that fails every night is not theirs."""
    page = visit(**CLIPBOARD)
    prefix = "FAILED test_opinfo.py::TestOpInfoCUDA::test_matches_reference"
    mine = search(page, f"{prefix}_abs_cuda_float32 - AssertionError").filter(has_text="on eager")
    expect(mine).to_contain_text("passed on eager")

    old = search(page, f"{prefix}_item_cuda_float32 - Exception: Unsupported")
    old.filter(has_text="failed on inductor").click()
    expect(fact(page, "First bad run")).to_contain_text("night-1")
    page.get_by_role("button", name="Copy command").click()
    assert page.evaluate("navigator.clipboard.readText()") == (
        "pytest test_opinfo.py::TestOpInfoCUDA::test_matches_reference_item_cuda_float32"
    )


def test_a_user_of_the_library(visit):
    page = visit()
    tab(page, "Ops")
    follow(page, "matmul")
    matrix = table(page, "Backend by dtype")
    column = matrix.locator("thead th").all_inner_texts().index("float32")
    cell = matrix.locator("tr", has_text="torchscript").locator("> *").nth(column)
    expect(cell).to_contain_text(re.compile("✓.*since night-4"))


def test_a_release_manager(visit):
    page = visit()
    tab(page, "Releases")
    # Can I ship?
    expect(page.locator("main")).to_contain_text("Incomplete run: 620")
    expect(table(page, "Gained").locator("tr", has_text="addbmm").first).to_contain_text("float32")
    expect(table(page, "Lost")).to_contain_text("index_select")

    follow(page, "Compare test by test")
    assert tally(page).startswith("242 tests broke")
    page.go_back()
    follow(page, "v1.1")
    expect(table(page, "Lost").locator("tr", has_text="addbmm").first).to_contain_text("float32")
