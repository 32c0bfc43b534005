// The compare page: its two sides, and the tests that differ between them.
opboard.define(
  [
    "dom",
    "address",
    "controls",
    "menus",
    "notices",
    "pairing",
    "filter",
    "environment",
    "test-list",
  ],
  (dom, address, controls, menus, notices, pairing, filter, environmentChanges, showList) => {
    const { element, fill, plural } = dom;
    const LEFT_OUT = "this comparison may leave changes out";

    // Between backends nothing "broke", so the same changes go by other words.
    const backendWords = (base, head) => [
      ["broke", `failing on ${head}, not on ${base}`],
      ["fixed", `failing on ${base}, passing on ${head}`],
      ["silenced", `failing on ${base}, skipped or xfailed on ${head}`],
      ["different", "failing differently"],
      ["missing", `only on ${base}`],
      ["added", `only on ${head}`],
    ];

    function environment(changes) {
      const change = ([setting, old, now]) =>
        element(
          "div",
          element("dt", setting),
          element("dd", `${old ?? "not set"} → `, element("strong", now)),
        );
      return (
        changes.length &&
        element(
          "section.card.environment",
          element("h2", "The environment differs"),
          element("dl.test-facts", changes.map(change)),
        )
      );
    }

    // Each of these two reads an address. It gives the `fields` with their choices and values, and
    // what is `unknown`, or else a way to `compare`.
    function ofRuns(board, runs, state) {
      const { head = runs[0][0] } = state;
      const now = menus.runNamed(board, head);
      const { base = board.runs[Math.max(now - 1, 0)].id } = state;
      const old = menus.runNamed(board, base);
      const field = (index, name) => [runs, board.runs[index]?.id ?? name];
      return {
        fields: { base: field(old, base), head: field(now, head) },
        unknown: (old < 0 && `run ${base}`) || (now < 0 && `run ${head}`),
        compare: async () => ({
          ...(await pairing.acrossRuns(board, old, now)),
          boards: await Promise.all([old, now].map((run) => board.at(run))),
          words: board.filters.change.choices,
          titles: ["Base", "Head"],
          notes: [
            [old, now].map((run) => notices.incomplete(board.runs[run], LEFT_OUT)),
            environment(await environmentChanges(board, old, now)),
          ],
        }),
      };
    }

    function ofBackends(board, runs, sides, state) {
      const { run: name = runs[0][0], base = sides[0]?.[0] ?? "" } = state;
      const { head = (sides.find(([side]) => side !== base) ?? [base])[0] } = state;
      const run = menus.runNamed(board, name);
      // A backend's name alone stands for its first configuration.
      const sideNamed = (wanted) =>
        (sides.find(([side]) => side === wanted) ??
          sides.find(([side]) => side.startsWith(`${wanted} (`)))?.[0];
      const [old, now] = [base, head].map(sideNamed);
      return {
        fields: {
          run: [runs, board.runs[run]?.id ?? name],
          base: [sides, old ?? base],
          head: [sides, now ?? head],
        },
        unknown:
          (run < 0 && `run ${name}`) || (!old && `backend ${base}`) || (!now && `backend ${head}`),
        compare: async () => ({
          ...(await pairing.acrossSides(board, run, old, now)),
          boards: Array(2).fill(await board.at(run)),
          words: backendWords(old, now),
          titles: [`On ${old}`, `On ${now}`],
          notes: notices.incomplete(board.runs[run], LEFT_OUT),
        }),
      };
    }

    function sideChoices(board) {
      const order = [...board.backendTitles.keys()];
      const rank = (place) => order.indexOf(board.places.backend[place]);
      const places = [...board.places.backend.keys()].sort((a, b) => rank(a) - rank(b));
      const sides = new Set(places.map((place) => pairing.sideOf(board, place)));
      return [...sides].map((side) => [side, side]);
    }

    // The pairs of each change in which either side passes the filters.
    async function filtered({ boards, byChange, words }, state) {
      const [base, head] = await Promise.all(boards.map((board) => filter.sieve(board, state)));
      const passes = ({ keeps }, { row }) => row !== null && keeps(row);
      return words
        .filter(([kind]) => byChange.has(kind))
        .map(([kind, label]) => ({
          kind,
          label,
          pairs: byChange
            .get(kind)
            .filter(({ old, now }) => passes(head, now) || passes(base, old)),
        }));
    }

    function limits({ boards, byChange, words }) {
      const unknown = words.filter(([kind]) => !byChange.has(kind)).map(([, label]) => label);
      const texts = new Set(boards.map(({ notice }) => notice)).add(
        unknown.length &&
          `For these two runs, only “opboard diff” can tell which tests are ${unknown.join(" or ")}.`,
      );
      return [...texts].map((text) => text && element("p.muted.small", text));
    }

    // A row opens to both sides: the head first, unless only the base fails.
    function showPairs(container, { boards: [, board], titles }, pairs) {
      const byRow = new Map(pairs.map(({ old, now }) => [now.row ?? old.row, [old, now]]));
      showList(container, board, [...byRow.keys()], ({ row }) => {
        const pair = byRow.get(row);
        const [old, now] = titles.map((title, side) => ({
          ...pair[side],
          title,
          shown: board.words[pair[side].letter],
        }));
        const fails = ({ shown }) => [...filter.FAILING, "fallout"].includes(shown);
        const results = fails(old) && !fails(now) ? [old, now] : [now, old];
        return {
          statuses: [dom.status(old.shown), " → ", dom.status(now.shown)],
          results: results.filter(({ shown }) => shown !== "missing"),
        };
      });
    }

    function prepare(page, board, change) {
      const form = page.querySelector("form");
      const part = (name) => page.querySelector(`[data-part=${name}]`);
      const [runs, sides] = [menus.runChoices(board), sideChoices(board)];
      const filters = ["q", ...Object.keys(board.filters).filter((name) => name !== "change")];
      let subject;
      let comparing;

      return async (state, isCurrent) => {
        const byBackend = state.by === "backend";
        const { fields, unknown, compare } = byBackend
          ? ofBackends(board, runs, sides, state)
          : ofRuns(board, runs, state);
        form.elements.by.value = byBackend ? "backend" : "";
        form.elements.run.closest("label").hidden = !byBackend;
        const sidesNow = Object.entries(fields).map(([name, [choices, value]]) => {
          controls.offer(form.elements[name], choices, value);
          return [name, value];
        });
        // The address names both sides, so that it shows the same after the next run.
        address.amend(Object.fromEntries(sidesNow));
        part("swap").onclick = () =>
          change({ base: fields.head[1], head: fields.base[1], change: "" });
        menus.offerClearing(part("clear"), filters, state, change);
        // "0 broke" must not be read off a comparison that compares nothing.
        const obstacle =
          (!board.size && "No run names any tests.") ||
          (unknown && `This site has no ${unknown}. Choose another.`) ||
          (fields.base[1] === fields.head[1] &&
            "Base and head are the same, so there is nothing to compare.");
        const unused = byBackend ? ["backend", "config"] : [];
        if (obstacle) {
          menus.show(form, board, state, unused);
          fill(part("notes"), element("p.notice", obstacle));
          for (const name of ["changes", "tally", "list"]) fill(part(name));
          return;
        }

        const asked = JSON.stringify(sidesNow);
        if (asked !== subject) [subject, comparing] = [asked, compare()];
        const compared = await comparing;
        const used = filters.filter((name) => !unused.includes(name));
        const lists = await filtered(compared, Object.fromEntries(used.map((n) => [n, state[n]])));
        if (!isCurrent()) return;
        const chosen =
          lists.find(({ kind }) => kind === state.change) ??
          lists.find(({ pairs }) => pairs.length) ??
          lists[0];
        const chip = ({ kind, label, pairs }) =>
          Object.assign(
            dom.chip(label, pairs.length, kind === chosen.kind, () => change({ change: kind })),
            { className: pairs.length ? kind : "" },
          );
        menus.show(form, compared.boards[1], state, unused);
        fill(
          part("notes"),
          compared.notes,
          limits(compared),
          notices.unanswered(compared.boards[1], state),
        );
        dom.refill(part("changes"), lists.map(chip));
        part("tally").value =
          `${plural(chosen.pairs.length, "test")} ${chosen.label}. The two have ${plural(compared.shared, "test")} in common.`;
        showPairs(part("list"), compared, chosen.pairs);
      };
    }

    const resets = { by: { base: "", head: "", run: "", change: "" } };
    return (page) => controls.start(page, (board, change) => prepare(page, board, change), resets);
  },
);
