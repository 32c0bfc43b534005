// What the explorer and Compare say above a list that may mislead.
opboard.define(["dom"], (dom) => {
  const { element, plural } = dom;

  function incomplete({ id, page, problems, problem_count: count }, consequence) {
    if (!count) return null;
    const more =
      count > problems.length &&
      dom.pageLink(page, plural(count - problems.length, "more problem"));
    return element(
      "div.notice",
      element("strong", "Run ", dom.pageLink(page, id), " is incomplete,"),
      ` so ${consequence}.`,
      element(
        "ul",
        [...problems, more].map((problem) => problem && element("li", problem)),
      ),
    );
  }

  // A notice if a chosen filter knows nothing of an earlier run, so that its empty list is no news.
  function unanswered(board, state) {
    const labels = Object.entries(board.filters)
      .filter(
        ([name, { latest_only: latestOnly }]) =>
          state[name] && latestOnly && board !== board.latest,
      )
      .map(([, { label }]) => `“${label}”`);
    return labels.length && element("p.notice", `Only the latest run has ${labels.join(" and ")}.`);
  }

  return { incomplete, unanswered };
});
