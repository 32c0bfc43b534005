// The explorer page: its filters, and the list that they leave.
opboard.define(
  ["dom", "controls", "menus", "notices", "filter", "test-list", "csv"],
  (dom, controls, menus, notices, filter, showList, saveCsv) => {
    const STATUSES = [
      "failing",
      "failed",
      "error",
      "fallout",
      "missing",
      "retried",
      "passed",
      "xpassed",
      "xfailed",
      "skipped",
    ];
    const ALWAYS_OFFERED = ["failing", "passed", "skipped"];

    // With nothing to tell apart, "failed" would only repeat "failing".
    function statusChips(found, chosen, change) {
      const counts = Object.fromEntries(STATUSES.map((status) => [status, found.count(status)]));
      const isOffered = (status) =>
        status === chosen ||
        ALWAYS_OFFERED.includes(status) ||
        counts[status === "failed" ? "error" : status];
      const chip = (status, label, count) => {
        const made = dom.chip(label, count, status === chosen, () => change({ status }));
        if (status && count) made.className = status;
        return made;
      };
      return [
        chip("", "in all", found.count("")),
        ...STATUSES.filter(isOffered).map((status) => chip(status, status, counts[status])),
      ];
    }

    function errorTag(board, { size, times }) {
      const label = menus.labelsOf(board, "size").get(size);
      const factor = times >= 1e6 ? times.toExponential(0) : dom.number(Math.max(times, 1.1));
      return dom.element(`span.size.${size}`, label, times !== null && `, ${factor}× tolerance`);
    }

    function tally(board, { rows, search }, where) {
      if (!rows.length)
        return board.size ? "No test matches these filters." : "No run names any tests.";
      const tests = dom.plural(rows.length, "test");
      if (!search) return tests;
      const byName =
        where === "errors" ? 0 : rows.reduce((sum, row) => sum + search.inName(row), 0);
      if (byName === rows.length) return tests;
      const some = byName ? `, ${dom.number(rows.length - byName)} of them` : "";
      return `${tests}${some} with this text in a message or trace`;
    }

    function prepare(page, latest, change) {
      const form = page.querySelector("form");
      const { elements } = form;
      const part = (name) => page.querySelector(`[data-part=${name}]`);
      const runs = [["", "Latest"], ...menus.runChoices(latest)];
      const changeWords = menus.labelsOf(latest, "change");
      const filters = ["q", "in", "status", "finding", ...Object.keys(latest.filters)];

      return async (state, isCurrent) => {
        if (state.status === "flaky") state.status = "retried"; // as the JSON key is called
        const run = state.run ? menus.runNamed(latest, state.run) : latest.runs.length - 1;
        controls.offer(elements.run, runs, state.run ? (latest.runs[run]?.id ?? state.run) : "");
        elements.run.closest("label").hidden = !state.run && latest.runs.length < 2;
        const board = run < 0 ? latest : await latest.at(run);
        if (!isCurrent()) return;
        menus.show(form, board, state);
        menus.offerClearing(part("clear"), filters, state, change);
        elements.in.value = ["names", "errors"].includes(state.in) ? state.in : "";
        elements.order.value = state.order === "error" ? "error" : "";
        elements.order.closest("label").hidden = !board.outcomes.size.some(Boolean);
        if (run < 0) {
          const notice = `This site has no run ${state.run}. Choose another.`;
          dom.fill(part("notes"), dom.element("p.notice", notice));
          for (const name of ["statuses", "tally", "list"]) dom.fill(part(name));
          part("csv").hidden = true;
          return;
        }
        const found = await filter.find(board, state);
        if (!isCurrent()) return;

        // The page comes with the problems of the latest run.
        document.getElementById("latest-problems")?.toggleAttribute("hidden", board !== latest);
        const problems =
          board !== latest && notices.incomplete(board.runs[run], "tests may be lacking");
        const notice = board.notice && dom.element("p.notice", board.notice);
        dom.fill(part("notes"), problems, notice, notices.unanswered(board, state));
        dom.refill(part("statuses"), statusChips(found, state.status ?? "", change));
        part("tally").value =
          tally(board, found, state.in) +
          (state.finding && found.rows.length ? " of one finding" : "");
        part("csv").hidden = !found.rows.length;
        part("csv").onclick = () =>
          saveCsv(board, found.rows).catch((error) => part("list").prepend(dom.failure(error)));
        showList(part("list"), board, found.rows, (test) => ({
          statuses: dom.status(test.shown),
          // The status and the tag say these two already.
          change: !["missing", "flaky"].includes(test.change) && changeWords.get(test.change),
          error: test.size && errorTag(board, test),
          results: [{ run, row: test.row, shown: test.shown }],
        }));
      };
    }

    const resets = { run: { finding: "" } };
    return (page) => controls.start(page, (board, change) => prepare(page, board, change), resets);
  },
);
