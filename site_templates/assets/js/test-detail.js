// What an opened test shows: its history, message, trace, rerun command and links.
opboard.define(["dom", "copy", "test-links"], (dom, addCopyButton, links) => {
  const { element, pageLink, webLink } = dom;

  // As Python's shlex.quote does it.
  const quote = (word) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

  const fact = (label, value) =>
    value && element("div", element("dt", label), element("dd", value));
  const runLink = (run) => run && pageLink(run.page, run.id);

  function history(board, { letters }) {
    const runs = [...letters].map((letter, index) => {
      const word = board.words[letter];
      return Object.assign(element(`i.${word}`), { title: `${board.runs[index].id}: ${word}` });
    });
    const stretches = letters
      .match(/(.)\1*/g)
      .map((same) => `${board.words[same[0]]} in ${dom.plural(same.length, "run")}`);
    const inWords = (stretches.length > 4 ? "…, " : "") + stretches.slice(-4).join(", then ");
    return element(
      "div.history",
      Object.assign(element("span.runs", runs), { ariaHidden: true }),
      element("span", inWords),
    );
  }

  function facts(board, test, { attempts, ms, source, job }) {
    const [bad, good] = [board.runs[test.first_bad], board.runs[test.last_good]];
    const lastSeen = board.runs[test.letters.replace(/\.+$/, "").length - 1];
    return element(
      "dl.test-facts",
      fact("First bad run", runLink(bad)),
      fact(
        "Last good run",
        test.last_good !== test.letters.length - 1 && (runLink(good) ?? "none stored"),
      ),
      fact("Last seen", !test.status && runLink(lastSeen)),
      fact("Attempts", attempts && String(attempts)),
      fact("Time", ms !== null && `${(ms / 1000).toFixed(ms < 1000 ? 3 : 1)} s`),
      fact("Class", test.classname),
      fact("Suite", test.suite),
      fact("Job", job),
      fact("Report", source),
    );
  }

  function related(board, test, { url, line }) {
    const [bad, good, latest] = [
      board.runs[test.first_bad],
      board.runs[test.last_good],
      board.runs.at(-1),
    ];
    const source = { commit: latest.commit || "HEAD", file: test.file, line: line ?? 1 };
    const range = bad &&
      good &&
      bad.commit !== good.commit && { base: good.commit, head: bad.commit };
    return element(
      "p.test-links",
      test.op && pageLink(board.opPages.get(test.op), `Op ${test.op}`),
      test.cause &&
        pageLink(
          board.causePages.get(test.cause) ?? links.explorer({ cause: test.cause }),
          "Same cause",
        ),
      pageLink(
        links.explorer({ q: `${test.classname || test.suite}::${test.name}` }),
        "On every backend",
      ),
      webLink(url, "CI job") || webLink(latest.ci, "CI run"),
      webLink(links.fromTemplate(board.links.source, source), "Source"),
      range && webLink(links.fromTemplate(board.links.compare, range), "Commits since it passed"),
      pageLink(links.permalink(test), "Link to this test"),
    );
  }

  function rerun(test) {
    const pre = element("pre.command", test.rerun.join(quote(test.name)));
    if (!pre.textContent) return null;
    const frame = element("div", pre);
    pre.dataset.copy = "Copy command";
    addCopyButton(pre);
    return frame;
  }

  return async (board, test) => {
    const [{ message, trace, cut }, details] = await Promise.all([
      board.text(test),
      board.details(test),
    ]);
    const latest = board.runs.at(-1).id;
    return [
      history(board, test),
      facts(board, test, details),
      !test.status && element("p", `The latest run, ${latest}, has no result for this test.`),
      test.shown === "fallout" &&
        element(
          "p",
          "An earlier test broke the process, so this failure says nothing about the op.",
        ),
      (message || trace) && element("p.label", `${message ? "Message" : "Trace"} in ${latest}`),
      message && element("pre.message", message),
      trace &&
        trace !== message &&
        element("details.trace", element("summary", "Trace"), element("pre", trace)),
      cut &&
        element(
          "p.muted",
          "This run has too many errors to publish them all whole. The report has the rest.",
        ),
      rerun(test),
      related(board, test, details),
    ];
  };
});
