// A list of tests, a page at a time. The page and the opened tests are kept in the address.
opboard.define(
  ["dom", "address", "data", "test-links", "test-detail"],
  (dom, address, data, links, detail) => {
    const { element, fill, number } = dom;
    const PAGE_SIZE = 50;

    const opened = () => address.read().open?.split(".") ?? [];

    // A narrow screen breaks a name after an underscore.
    const breakable = (name) => name.split(/(?<=_)/).map((part) => [part, element("wbr")]);

    function item(board, test, { statuses, tag, error, gist }, isAlone) {
      const key = data.key(test);
      const message = element("span.gist");
      const body = element("div.test-body");
      const summary = element(
        "summary",
        element("span.statuses", statuses),
        element(
          "span.what",
          element("code", breakable(test.name)),
          tag && element("span.tag", tag),
          error,
          message,
        ),
        element("span.where", links.backend(board, test)),
      );
      const details = element("details.test", summary, body);
      const fail = (error) => fill(body, dom.failure(error));
      if (gist) board.text(test).then((text) => (message.textContent = links.gist(text)), fail);

      details.addEventListener("toggle", () => {
        if (details.open && !body.firstChild)
          detail(board, test).then((parts) => fill(body, parts), fail);
        if (isAlone || !details.isConnected) return;
        const others = opened().filter((other) => other !== key);
        address.amend({ open: [...others, ...(details.open ? [key] : [])].join(".") });
      });
      details.open = isAlone || opened().includes(key);
      return element("li", details);
    }

    // `describe(test)` gives a row's `statuses`, `tag` and `error`, and whether to show its `gist`.
    return function show(container, board, rows, describe) {
      const pages = Math.ceil(rows.length / PAGE_SIZE);
      const page = Math.max(1, Math.min(pages, parseInt(address.read().page) || 1));
      const start = (page - 1) * PAGE_SIZE;
      const tests = rows.slice(start, start + PAGE_SIZE).map(board.test);

      function turn(label, to) {
        const button = dom.button(label, () => {
          address.write({ page: to > 1 && to, open: "" });
          show(container, board, rows, describe);
          container.querySelector("summary").focus();
        });
        return Object.assign(button, { disabled: to < 1 || to > pages });
      }

      const position = `${number(start + 1)}–${number(start + tests.length)} of ${number(rows.length)}`;
      fill(
        container,
        rows.length &&
          element(
            "ol.tests",
            tests.map((test) => item(board, test, describe(test), rows.length === 1)),
          ),
        pages > 1 &&
          element("p.pager", turn("Previous", page - 1), position, turn("Next", page + 1)),
      );
    };
  },
);
