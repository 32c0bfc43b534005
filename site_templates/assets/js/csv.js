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
  ];

  // As in render/exports/csv.py, text that a spreadsheet would run gets an apostrophe in front.
  function cell(value) {
    const text = (value ?? "")
      .replace(/\r\n?/g, "\n")
      .replace(/(^\s*|[;\t\n]"*)([=+\-@＝＋－＠])/g, "$1'$2");
    return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  return async (board, rows) => {
    const messages = (await board.textChunks()).flatMap((chunk) => chunk.message);
    const lines = rows.map((row) => {
      const test = board.test(row);
      Object.assign(test, { status: test.shown, message: messages[test.text] });
      return `${COLUMNS.map((column) => cell(test[column]))}\n`;
    });
    const href = URL.createObjectURL(
      new Blob([`${COLUMNS}\n${lines.join("")}`], { type: "text/csv" }),
    );
    Object.assign(document.createElement("a"), { href, download: "tests.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
});
