// The explorer page: its filters, and the list that they leave.
opboard.define(
  ["dom", "controls", "filter", "test-list", "csv"],
  (dom, controls, filter, showList, saveCsv) => {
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
    const MOST_CHOICES = 3000;

    function choicesOf(board) {
      const plain = (values) => [...new Set(values)].filter(Boolean).map((value) => [value, value]);
      const sorted = (values) => plain(values).sort(([a], [b]) => (a < b ? -1 : 1));
      const choices = {
        backend: board.backends,
        config: sorted(board.places.config),
        suite: sorted(board.places.suite),
        op: plain(board.opPages.keys()),
        dtype: plain([...board.dtypes, ...[...new Set(board.names.dtype)].join().split(",")]),
        check: sorted(board.names.check),
        cause: [...board.families, ...board.causes].map(([id, title]) => [id, title.slice(0, 110)]),
        size: board.sizes.filter(([size]) => board.outcomes.size.includes(size)),
        change: board.runs.length > 1 ? board.changes : [],
      };
      return Object.entries(choices).map(([name, all]) => [
        name,
        [["", "Any"], ...all.slice(0, MOST_CHOICES)],
      ]);
    }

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
      const label = new Map(board.sizes).get(size);
      const factor = times >= 1e6 ? times.toExponential(0) : dom.number(Math.max(times, 1.1));
      return dom.element(`span.size.${size}`, label, times !== null && `, ${factor}× tolerance`);
    }

    return (page) =>
      controls.start(page, (board, change) => {
        const { elements } = page.querySelector("form");
        const part = (name) => page.querySelector(`[data-part=${name}]`);
        const choices = choicesOf(board);
        const hasErrors = board.outcomes.size.some(Boolean);
        const changeWords = new Map(board.changes);
        const describe = (test) => ({
          statuses: dom.status(test.shown),
          tag: test.change !== "missing" && changeWords.get(test.change),
          error: test.size && errorTag(board, test),
          gist: !["passed", "missing"].includes(test.shown),
        });
        const cleared = Object.fromEntries(
          ["q", "in", "status", ...filter.FILTERS].map((name) => [name, ""]),
        );
        part("clear").onclick = () => {
          change(cleared);
          elements.q.focus();
        };

        return async (state, isCurrent) => {
          if (state.status === "flaky") state.status = "retried"; // as the JSON key is called
          if (elements.q.value !== (state.q ?? "")) elements.q.value = state.q ?? "";
          elements.in.value = state.in === "errors" ? "errors" : "";
          elements.order.value = state.order === "error" ? "error" : "";
          elements.order.closest("label").hidden = !hasErrors;
          for (const [name, offered] of choices) {
            controls.offer(elements[name], offered, state[name] ?? "");
            elements[name].closest("label").hidden =
              !state[name] && offered.length <= (name === "suite" ? 2 : 1);
            elements[name].classList.toggle("chosen", Boolean(state[name]));
          }
          const found = await filter.find(board, state);
          if (!isCurrent()) return;

          const { rows, inErrors } = found;
          dom.refill(part("statuses"), statusChips(found, state.status ?? "", change));
          part("tally").value = rows.length
            ? dom.plural(rows.length, "test") +
              (inErrors ? " with this text in a message or trace" : "")
            : board.size
              ? "No test matches these filters."
              : "No run names any tests.";
          part("clear").hidden = !Object.keys(cleared).some((name) => state[name]);
          part("csv").hidden = !rows.length;
          part("csv").onclick = () =>
            saveCsv(board, rows).catch((error) => part("list").prepend(dom.failure(error)));
          showList(part("list"), board, rows, describe);
        };
      });
  },
);
