// Turns the explorer's filters into a list of rows, the worst first.
opboard.define(["match"], (match) => {
  // The order of the list.
  const SHOWN = [
    "failed",
    "error",
    "fallout",
    "missing",
    "retried",
    "xpassed",
    "xfailed",
    "skipped",
    "passed",
  ];
  const FAILING = ["failed", "error"];

  // A filter, and the table whose column of that name it compares.
  const TABLES = {
    backend: "places",
    config: "places",
    suite: "places",
    op: "names",
    dtype: "names",
    check: "names",
    cause: "outcomes",
    size: "outcomes",
    change: "outcomes",
  };

  function allowed(board, tableName, state) {
    const table = board[tableName];
    const kept = new Uint8Array(Object.values(table)[0].length).fill(1);
    for (const [filter, name] of Object.entries(TABLES)) {
      if (name !== tableName || !state[filter]) continue;
      const [values, wanted] = [table[filter], state[filter]];
      // A test of two dtypes counts for both.
      const holds = (dtypes) => dtypes?.split(",").includes(wanted);
      const fitting = new Set(filter === "dtype" ? [...new Set(values)].filter(holds) : []);
      const family = filter === "cause" && board.families.find(([id]) => id === wanted);
      for (const value of family ? family[2] : [wanted]) fitting.add(value);
      for (let index = 0; index < kept.length; index++) kept[index] &= fitting.has(values[index]);
    }
    return kept;
  }

  // Outcomes fall into a few kinds, by the status that is shown and the one that was reported.
  function sortOutcomes({ outcomes, words }) {
    const labels = outcomes.letters.map(
      (history, index) => `${words[history.at(-1)]} ${outcomes.status[index]}`,
    );
    const rank = (label) => SHOWN.indexOf(label.split(" ")[0]);
    const distinct = [...new Set(labels)].sort((a, b) => rank(a) - rank(b));
    return {
      kinds: distinct.map((label) => label.split(" ")),
      kindOf: Uint8Array.from(labels, (label) => distinct.indexOf(label)),
    };
  }

  const hasStatus = (kind, status) =>
    !status || kind.includes(status) || (status === "failing" && FAILING.includes(kind[1]));

  // By size, then by how far past the tolerance. Tests without an error keep their order, last.
  function worstFirst({ sizes, outcomes, rows: { outcome } }, rows) {
    const ranks = new Map(sizes.map(([size], rank) => [size, rank]));
    const rank = (row) => ranks.get(outcomes.size[outcome[row]]);
    const times = (row) => outcomes.times[outcome[row]] ?? 0;
    return rows
      .filter((row) => rank(row) !== undefined)
      .sort((a, b) => rank(a) - rank(b) || times(b) - times(a))
      .concat(rows.filter((row) => rank(row) === undefined));
  }

  let sorted;

  // Gives the `rows` that pass, and `count(status)`: how many would with that status instead.
  function select(board, state, matches) {
    const { kinds, kindOf } = (sorted ??= sortOutcomes(board));
    const { place, name, outcome } = board.rows;
    const [inPlace, inName, inOutcome] = ["places", "names", "outcomes"].map((table) =>
      allowed(board, table, state),
    );
    const wanted = kinds.map((kind) => hasStatus(kind, state.status));
    const tallies = kinds.map(() => 0);
    // Tests with exactly the name that was typed come before all others.
    const exact = state.q ? board.names.name.map((other) => other === state.q) : null;
    const buckets = [...kinds, ...kinds].map(() => []);
    for (let row = 0; row < name.length; row++) {
      if (!(inOutcome[outcome[row]] && inName[name[row]] && inPlace[place[row]])) continue;
      if (matches && !matches(row)) continue;
      const kind = kindOf[outcome[row]];
      tallies[kind]++;
      if (wanted[kind]) buckets[exact?.[name[row]] ? kind : kind + kinds.length].push(row);
    }
    const count = (status) =>
      tallies.reduce((sum, tally, kind) => sum + tally * hasStatus(kinds[kind], status), 0);
    const rows = [].concat(...buckets);
    return { rows: state.order === "error" ? worstFirst(board, rows) : rows, count };
  }

  // Text is looked for in names, and in errors if asked to or if no name has it.
  async function find(board, state) {
    const q = state.q?.trim();
    if (!q) return select(board, state);
    if (state.in !== "errors") {
      const matches = match.inNames(board, q);
      if (board.rows.name.some((_, row) => matches(row)))
        return select(board, { ...state, q }, matches);
    }
    return { ...select(board, state, await match.inErrors(board, q)), inErrors: true };
  }

  return { find, FILTERS: Object.keys(TABLES) };
});
