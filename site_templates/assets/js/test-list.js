// A list of tests, a page at a time. The page and the opened tests are kept in the address.
opboard.define(
  ["dom", "address", "data", "test-links", "test-detail"],
  (dom, address, data, links, detail) => {
    const { element, fill, number } = dom;
    const PAGE_SIZE = 50;

    const opened = () => address.read().open?.split(".") ?? [];

    // A narrow screen breaks a name after an underscore.
    const breakable = (name) => name.split(/(?<=_)/).map((part) => [part, element("wbr")]);

    // A run's board, and the test as it was in that run.
    async function load({ run, row }) {
      const board = await (await data.board()).at(run);
      return [board, board.test(row)];
    }

    async function gistOf(result) {
      const [board, test] = await load(result);
      return links.gist(await board.text(test));
    }

    async function section(result, options) {
      const parts = await detail(...(await load(result)), options);
      return result.title ? element("section.side", element("h2", result.title), parts) : parts;
    }

    // The test that a link was followed to comes into view, unless it is there already.
    function reveal(details) {
      if (details.getBoundingClientRect().bottom > innerHeight) details.scrollIntoView();
    }

    function item(board, test, { statuses, change, error, results }, { isAlone, isLanding }) {
      const key = data.key(test);
      const message = element("span.gist");
      const body = element("div.test-body");
      const tag = links.tag(board, test);
      const summary = element(
        "summary",
        element("span.statuses", statuses),
        element(
          "span.what",
          element("code", breakable(test.name)),
          change && element("span.tag", change),
          tag && element(`span.tag.${tag}`, tag),
          error,
          message,
        ),
        element("span.where", links.backend(board, test)),
      );
      const details = element("details.test", summary, body);
      const fail = (error) => fill(body, dom.failure(error));
      const withText = results.find(({ shown }) => !["passed", "missing"].includes(shown));
      if (withText) gistOf(withText).then((text) => (message.textContent = text), fail);

      const isAskedFor = isAlone || opened().includes(key);
      async function open() {
        const sections = results.map((result, index) =>
          section(result, {
            unfold: isAskedFor,
            withTimeline: !index || result.row !== results[0].row,
          }),
        );
        fill(body, await Promise.all(sections));
        const isFirst = details === details.closest("ol")?.querySelector(".test[open]");
        if (isLanding && isAskedFor && isFirst) reveal(details);
      }

      details.addEventListener("toggle", () => {
        if (details.open && !body.firstChild) open().catch(fail);
        if (isAlone || !details.isConnected) return;
        const others = opened().filter((other) => other !== key);
        address.amend({ open: [...others, ...(details.open ? [key] : [])].join(".") });
      });
      details.open = isAskedFor;
      return element("li", details);
    }

    let lists = 0;

    // `describe(test)` gives a row's `statuses`, `change` and `error`, and the `results` that it
    // opens to. Each of those has a `run`, a `row`, the status `shown` and perhaps a `title`.
    return function show(container, board, rows, describe) {
      const pages = Math.ceil(rows.length / PAGE_SIZE);
      const page = Math.max(1, Math.min(pages, parseInt(address.read().page) || 1));
      const start = (page - 1) * PAGE_SIZE;
      const tests = rows.slice(start, start + PAGE_SIZE).map(board.test);
      // A link that cannot know a test's key may ask for the first.
      if (opened()[0] === "first") address.amend({ open: tests[0] && data.key(tests[0]) });
      const list = { isAlone: rows.length === 1, isLanding: !lists++ };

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
            tests.map((test) => item(board, test, describe(test), list)),
          ),
        pages > 1 &&
          element("p.pager", turn("Previous", page - 1), position, turn("Next", page + 1)),
      );
    };
  },
);
