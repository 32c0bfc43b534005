// The shell commands that rerun a test and bisect it. render/rerun.py cuts them into pieces.
opboard.define(["dom", "copy"], ({ element }, addCopyButton) => {
  // As Python's shlex.quote does it.
  const quote = (word) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

  // With the environment that the run recorded for the test's backend.
  function line(board, test, run) {
    const slots = { ...new Map(board.runs[run].rerun).get(test.backend), name: quote(test.name) };
    const texts = test.rerun.map((piece, index) => (index % 2 ? slots[piece] : piece));
    return texts.join("").trim();
  }

  function copyable(kind, text, label) {
    const pre = element(kind, text);
    const frame = element("div", pre);
    pre.dataset.copy = label;
    addCopyButton(pre);
    return frame;
  }

  function rerun(board, test) {
    const command = line(board, test, board.run);
    return command && copyable("pre.command", command, "Copy command");
  }

  function bisect(board, test, good, bad) {
    const command = line(board, test, bad);
    const commits = [bad, good].map((run) => board.runs[run].commit);
    // Git would take one that starts with a dash for an option.
    if (!command || commits.some((commit) => commit.startsWith("-"))) return null;
    const start = `git bisect start ${commits.map(quote).join(" ")} --`;
    const text = `${start} && git bisect run sh -c ${quote(command)}`;
    return copyable("pre.bisect", text, "Copy bisect");
  }

  return { rerun, bisect };
});
