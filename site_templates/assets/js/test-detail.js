// What an opened test shows: its timeline, and for the chosen run its error, commands and links.
opboard.define(
  ["dom", "test-links", "test-timeline", "commands"],
  (dom, links, timeline, commands) => {
    const { element, pageLink, webLink } = dom;

    const fact = (label, value) =>
      value && element("div", element("dt", label), element("dd", value));
    const runLink = (run) => run && [pageLink(run.page, run.id), run.date && `, ${run.date}`];

    function facts(board, test, { attempts, ms, source, job }) {
      const { good, bad } = timeline.range(board, test);
      const lastSeen = board.runs[test.letters.replace(/\.+$/, "").length - 1];
      return element(
        "dl.test-facts",
        fact("First bad run", runLink(board.runs[bad])),
        fact("Last good run", good !== board.run && (runLink(board.runs[good]) ?? "none stored")),
        fact("Last seen", !test.status && runLink(lastSeen)),
        fact("Attempts", attempts && String(attempts)),
        fact("Time", typeof ms === "number" && `${(ms / 1000).toFixed(ms < 1000 ? 3 : 1)} s`),
        fact("Class", test.classname),
        fact("Suite", test.suite),
        fact("Job", job),
        fact("Report", source),
      );
    }

    function related(board, test, { url, line }) {
      const { id, commit, ci } = board.runs[board.run];
      const run = board !== board.latest && id;
      const source = { commit: commit || "HEAD", file: test.file, line: line ?? 1 };
      return element(
        "p.test-links",
        test.op && pageLink(board.opPages.get(test.op), `Op ${test.op}`),
        test.cause &&
          pageLink(
            (!run && board.causePages.get(test.cause)) ||
              links.explorer({ run, cause: test.cause }),
            "Same cause",
          ),
        pageLink(
          links.explorer({ run, q: `${test.classname || test.suite}::${test.name}` }),
          "On every backend",
        ),
        webLink(url, "CI job") || webLink(ci, "CI run"),
        webLink(links.fromTemplate(board.links.source, source), "Source"),
        pageLink(links.permalink(test, run), "Link to this test"),
      );
    }

    // Why the test's result in the run tells less than it might.
    function remarks(board, test, { message, cut, trace_left_out: traceLeftOut }) {
      const isUnkept = test.text < 0 && test.status && test.shown !== "passed";
      return [
        test.shown === "fallout" &&
          "An earlier test broke the process, so this failure says nothing about the op.",
        cut && "This run has too many errors to publish them all whole. The report has the rest.",
        traceLeftOut && "An earlier run keeps a trace only for the tests that changed in it.",
        isUnkept &&
          !message &&
          (board.notice || "An earlier run keeps messages only of failed and changed tests."),
      ].map((text) => text && element("p.muted", text));
    }

    async function result(board, test, unfold) {
      const [text, details, suspects] = await Promise.all([
        board.text(test),
        board.details(test),
        timeline.suspects(board, test),
      ]);
      const { message, trace } = text;
      const outcome = test.status ? dom.status(test.shown) : "No result";
      const traceBox = element("details.trace", element("summary", "Trace"), element("pre", trace));
      return [
        element("p.chosen-run", outcome, " in ", runLink(board.runs[board.run])),
        message && element("pre.message", message),
        trace && trace !== message && Object.assign(traceBox, { open: unfold }),
        remarks(board, test, text),
        commands.rerun(board, test),
        facts(board, test, details),
        suspects,
        related(board, test, details),
      ];
    }

    // `board` is of the run to begin with.
    return async (board, test, { unfold = false, withTimeline = true } = {}) => {
      const { latest } = board;
      const panel = element("div.result", await result(board, test, unfold));
      let chosen;

      async function choose(run) {
        chosen = run;
        panel.ariaBusy = true;
        const parts = await latest
          .at(run)
          .then((then) => result(then, then.test(test.row), unfold))
          .catch(dom.failure);
        if (chosen !== run) return;
        dom.fill(panel, parts);
        panel.ariaBusy = false;
      }

      return [
        withTimeline && timeline.cells(latest, latest.test(test.row), board.run, choose),
        panel,
      ];
    };
  },
);
