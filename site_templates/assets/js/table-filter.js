// Gives the table in a <div class="scroll" data-filter="Label"> a box that hides rows as one types.
opboard.define(["dom", "address"], ({ element, number, plural }, address) => {
  // People type dots, underscores and spaces alike.
  const fold = (text) =>
    ` ${text
      .toLowerCase()
      .replace(/[\s._:,[\]-]+/g, " ")
      .trim()} `;

  // For each row of folded cells, whether it holds a word of spellings.js, or what that names.
  function holding(rows, { text, values, isWhole }) {
    const parts = fold(text).trim().split(" ");
    const hasText = (cells) =>
      !isWhole && parts.every((part) => cells.some((c) => c.includes(part)));
    const names = [...values.values()].flat().map(fold);
    // Where cells are plain names, `eager` is not also the end of `aot_eager`.
    const isCell = rows.map((cells) => cells.some((cell) => names.includes(cell)));
    const isInCell = (cells) => cells.some((cell) => names.some((name) => cell.includes(name)));
    const named = isCell.includes(true) ? isCell : rows.map(isInCell);
    return rows.map((cells, index) => named[index] || hasText(cells));
  }

  return (region, position) => {
    const key = position ? `filter${position + 1}` : "filter";
    const label = region.dataset.filter;
    const input = Object.assign(element("input"), {
      type: "search",
      placeholder: label,
      ariaLabel: label,
    });
    const tally = element("output.muted.small");
    region.before(element("div.table-filter", input, tally));

    const rows = [...region.querySelectorAll("tbody tr")];
    const fail = (error) => (tally.value = error.message);
    let texts;

    async function filter() {
      if (!input.value.trim() && !texts) return;
      const spellings = await opboard.load("assets/js/spellings.js");
      const typed = input.value.trim();
      texts ??= rows.map((row) => [...row.cells].map((cell) => fold(cell.textContent)));
      const found = typed ? spellings.words(typed).map((word) => holding(texts, word)) : [];
      rows.forEach((row, index) => (row.hidden = !found.every((holds) => holds[index])));
      const shown = rows.filter((row) => !row.hidden).length;
      tally.value = typed ? `${number(shown)} of ${plural(rows.length, "row")}` : "";
    }

    input.addEventListener("input", () => {
      address.write({ [key]: input.value }, key);
      filter().catch(fail);
    });
    address.follow(() => {
      input.value = address.read()[key] ?? "";
      filter().catch(fail);
    });
  };
});
