// Saves a list of tests as CSV.
opboard.define([], () => {
  const COLUMNS = [
    "backend",
    "config",
    "suite",
    "classname",
    "name",
    "check",
    "op",
    "dtype",
    "status",
    "change",
    "cause",
    "message",
    "size",
    "account",
  ];

  // Text that a spreadsheet would run gets an apostrophe where `formula` starts.
  function cell(value, formula) {
    const text = (value ?? "")
      .replace(/\r\n?/g, "\n")
      .replace(formula, (_, start = "", first = "", inner = "", later = "") =>
        [start + inner, first + later].join("'"),
      );
    return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  return async (board, rows) => {
    const messages = (await board.textChunks()).flatMap((chunk) => chunk.message);
    const formula = new RegExp(board.formula, "g");
    const lines = rows.map((row) => {
      const test = board.test(row);
      Object.assign(test, { status: test.shown, message: messages[test.text] });
      return `${COLUMNS.map((column) => cell(test[column], formula))}\n`;
    });
    const href = URL.createObjectURL(
      new Blob([`${COLUMNS}\n${lines.join("")}`], { type: "text/csv" }),
    );
    Object.assign(document.createElement("a"), { href, download: "tests.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
});
