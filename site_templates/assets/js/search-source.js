// Tests and errors for the search box in the header. It is loaded when the box gets the focus.
opboard.define(["data", "filter", "test-links", "dom"], (data, filter, links, { plural }) => {
  const MOST_TESTS = 6;
  const MOST_ERRORS = 4;

  // Someone is about to type. If this fails, so will the search, which then says so.
  data.board().catch(() => {});

  function tests(board, rows) {
    return rows
      .slice(0, MOST_TESTS)
      .map(board.test)
      .map((test) => ({
        title: test.name,
        url: links.permalink(test),
        kind: "Test",
        detail: [
          `${test.shown} on ${links.backend(board, test)}`,
          links.tag(board, test),
          test.classname || test.suite,
        ]
          .filter(Boolean)
          .join(" · "),
      }));
  }

  function errors(board, rows, q) {
    const byCause = Map.groupBy(rows, (row) => board.outcomes.cause[board.rows.outcome[row]]);
    const largest = [...byCause].sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_ERRORS);
    return Promise.all(
      largest.map(async ([cause, found]) => {
        const test = board.test(found[0]);
        const group = cause ? { cause } : { status: test.shown };
        return {
          title: links.gist(await board.text(test)),
          url: links.explorer({ q, in: "errors", ...group, open: data.key(test) }),
          kind: cause ? "Error" : "Message",
          detail:
            found.length > 1 ? `${plural(found.length, "test")}, such as ${test.name}` : test.name,
        };
      }),
    );
  }

  return async (q) => {
    if (q.length < 2) return [];
    try {
      const board = await data.board();
      const { rows, search } = await filter.find(board, { q, in: "names" });
      const named = tests(board, rows);
      if (search.isId) return named;
      const quoting = await errors(board, (await filter.find(board, { q, in: "errors" })).rows, q);
      // The words of "CUDA error" are in test_errors_add_cuda too, but a phrase means the error.
      return /\s/.test(search.text) ? [...quoting, ...named] : [...named, ...quoting];
    } catch (error) {
      return [
        {
          title: "Tests could not be searched",
          url: links.explorer({ q }),
          kind: "Explorer",
          detail: error.message,
        },
      ];
    }
  };
});
