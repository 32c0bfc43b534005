// The compare page. What counts as which change is looked up in a table that Python wrote.
opboard.define(
  ["dom", "controls", "pairing", "match", "test-list"],
  (dom, controls, pairing, match, showList) => {
    const { element, fill, plural } = dom;

    // Between backends nothing "broke", so the same changes go by other words.
    const backendWords = (base, head) => [
      ["broke", `failing on ${head}, not on ${base}`],
      ["fixed", `failing on ${base}, passing on ${head}`],
      ["silenced", `failing on ${base}, skipped or xfailed on ${head}`],
      ["missing", `only on ${base}`],
      ["added", `only on ${head}`],
    ];

    function classify(board, pair) {
      const byChange = new Map(Object.values(board.change_table).map((change) => [change, []]));
      const letters = new Map();
      let shared = 0;
      pair((row, base, head) => {
        if (base !== pairing.ABSENT && head !== pairing.ABSENT) shared++;
        const change = board.change_table[base + head];
        if (!change) return;
        byChange.get(change).push(row);
        letters.set(row, base + head);
      });
      return { byChange, letters, shared };
    }

    function incomplete({ id, page, problems, problem_count: count }) {
      if (!count) return null;
      const more =
        count > problems.length &&
        dom.pageLink(page, plural(count - problems.length, "more problem"));
      return element(
        "div.notice",
        element("strong", "Run ", dom.pageLink(page, id), " is incomplete,"),
        " so this comparison may leave changes out.",
        element(
          "ul",
          [...problems, more].map((problem) => problem && element("li", problem)),
        ),
      );
    }

    // The changes that Python found in each run between the two, joined end to end.
    function environment(runs, base, head) {
      const [old, now] = [new Map(), new Map()];
      const [first, last] = base < head ? [old, now] : [now, old];
      for (const run of runs.slice(Math.min(base, head) + 1, Math.max(base, head) + 1)) {
        for (const [key, before, after] of run.environment_changes) {
          if (!first.has(key)) first.set(key, before);
          last.set(key, after);
        }
      }
      const keys = [...now.keys()].filter((key) => old.get(key) !== now.get(key)).sort();
      if (!keys.length) return null;
      const change = (key) =>
        element(
          "div",
          element("dt", key),
          element(
            "dd",
            `${old.get(key) ?? "not set"} → `,
            element("strong", now.get(key) ?? "not set"),
          ),
        );
      return element(
        "section.card.environment",
        element("h2", "The environment differs"),
        element("dl.test-facts", keys.map(change)),
      );
    }

    function prepare(page, board, change) {
      const { elements } = page.querySelector("form");
      const part = (name) => page.querySelector(`[data-part=${name}]`);
      const runs = board.runs
        .map(({ id, release, date }) => [id, [id, release, date].filter(Boolean).join(" · ")])
        .reverse();
      const order = [...board.backendTitles.keys()];
      const places = [...board.places.backend.keys()].sort(
        (a, b) => order.indexOf(board.places.backend[a]) - order.indexOf(board.places.backend[b]),
      );
      const sides = [...new Set(places.map((place) => pairing.sideOf(board, place)))].map(
        (side) => [side, side],
      );
      const latest = board.runs.at(-1);
      // A release's label stands for its run.
      const runNamed = (name) =>
        board.runs.find((run) => run.id === name) ??
        board.runs.findLast((run) => run.release === name);

      function ofRuns({ base = (board.runs.at(-2) ?? latest).id, head = latest.id }) {
        const [old, now] = [base, head].map(runNamed);
        const fields = { base: [runs, old?.id ?? base], head: [runs, now?.id ?? head] };
        if (!old || !now) return { fields, unknown: `run ${old ? head : base}` };
        const indexes = [old, now].map((run) => board.runs.indexOf(run));
        const pair = (visit) => pairing.acrossRuns(board, ...indexes, visit);
        return {
          fields,
          pair,
          run: now,
          words: board.changes,
          notes: [[...new Set([old, now])].map(incomplete), environment(board.runs, ...indexes)],
        };
      }

      let twins;

      function ofBackends({
        run: name = latest.id,
        base = sides[0]?.[0] ?? "",
        head = (sides[1] ?? sides[0])?.[0] ?? "",
      }) {
        const run = runNamed(name);
        // A backend's name alone stands for its first configuration.
        const sideNamed = (wanted) =>
          (sides.find(([side]) => side === wanted) ??
            sides.find(([side]) => side.startsWith(`${wanted} (`)))?.[0];
        const [old, now] = [base, head].map(sideNamed);
        const fields = {
          run: [runs, run?.id ?? name],
          base: [sides, old ?? base],
          head: [sides, now ?? head],
        };
        if (!run) return { fields, unknown: `run ${name}` };
        if (!old || !now) return { fields, unknown: `backend ${old ? head : base}` };
        const pair = (visit) =>
          pairing.acrossSides(board, twins, board.runs.indexOf(run), [old, now], visit);
        return { fields, pair, run, words: backendWords(old, now), notes: incomplete(run) };
      }

      let subject;
      let classified;

      return async (state, isCurrent) => {
        const byBackend = state.by === "backend";
        if (byBackend) twins ??= await board.twins();
        if (!isCurrent()) return;
        const { fields, unknown, pair, run, words, notes } = (byBackend ? ofBackends : ofRuns)(
          state,
        );
        elements.by.value = byBackend ? "backend" : "";
        elements.run.closest("label").hidden = !byBackend;
        if (elements.q.value !== (state.q ?? "")) elements.q.value = state.q ?? "";
        for (const [name, [choices, value]] of Object.entries(fields))
          controls.offer(elements[name], choices, value);
        part("swap").onclick = () =>
          change({ base: fields.head[1], head: fields.base[1], change: "" });
        // "0 broke" must not be read off a comparison that compares nothing.
        const obstacle =
          (!board.size && "No run names any tests.") ||
          (unknown && `This site has no ${unknown}. Choose another.`) ||
          (fields.base[1] === fields.head[1] &&
            "Base and head are the same, so there is nothing to compare.");
        if (obstacle) {
          fill(part("notes"), element("p.notice", obstacle));
          for (const name of ["changes", "tally", "list"]) fill(part(name));
          return;
        }

        const asked = JSON.stringify(Object.values(fields).map(([, value]) => value));
        if (asked !== subject) [subject, classified] = [asked, classify(board, pair)];
        const { byChange, letters, shared } = classified;
        const q = state.q?.trim();
        const matches = q ? match.inNames(board, q) : () => true;
        const lists = words
          .filter(([kind]) => byChange.has(kind))
          .map(([kind, label]) => ({ kind, label, rows: byChange.get(kind).filter(matches) }));
        const chosen =
          lists.find(({ kind }) => kind === state.change) ??
          lists.find(({ rows }) => rows.length) ??
          lists[0];

        const chip = ({ kind, label, rows }) =>
          Object.assign(
            dom.chip(label, rows.length, kind === chosen.kind, () => change({ change: kind })),
            { className: rows.length ? kind : "" },
          );
        const describe = (test) => {
          const [old, now] = [...letters.get(test.row)].map((letter) => board.words[letter]);
          return {
            statuses: [dom.status(old), " → ", dom.status(now)],
            gist: run === latest && !["passed", "missing"].includes(test.shown),
          };
        };
        fill(part("notes"), notes);
        dom.refill(part("changes"), lists.map(chip));
        part("tally").value =
          `${plural(chosen.rows.length, "test")} ${chosen.label}. The two have ${plural(shared, "test")} in common.`;
        showList(part("list"), board, chosen.rows, describe);
      };
    }

    const resets = { by: { base: "", head: "", run: "", change: "" } };
    return (page) => controls.start(page, (board, change) => prepare(page, board, change), resets);
  },
);
