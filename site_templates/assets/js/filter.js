// Turns the explorer's filters into a list of rows, the worst first.
opboard.define(["match", "spellings"], (match, spellings) => {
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

  // A choice such as a family of causes stands for several values.
  function wantedValues(board, name, chosen) {
    const members = board.filters[name].choices?.find(([value]) => value === chosen)?.[2];
    return members ?? spellings.valuesOf(name, chosen);
  }

  function allowed(board, table, state) {
    const kept = new Uint8Array(Object.values(board[table])[0].length).fill(1);
    for (const [name, filter] of Object.entries(board.filters)) {
      if (filter.table !== table || !state[name]) continue;
      const has = match.having(board, name, wantedValues(board, name, state[name]));
      for (let index = 0; index < kept.length; index++) kept[index] &= has[index];
    }
    return kept;
  }

  // A whole id means that test, and not those whose errors quote it.
  function holdingText({ inName, inError, isId }, where) {
    if (where === "errors") return inError;
    return where === "names" || isId ? inName : (row) => inName(row) || inError(row);
  }

  // Gives `keeps(row)`, by the text and the menus, and the `search` for that text, if there is one.
  async function sieve(board, state) {
    const search = state.q?.trim() ? await match.find(board, state.q.trim()) : null;
    const hasText = search && holdingText(search, state.in);
    const { place, name, outcome } = board.rows;
    const [inPlace, inName, inOutcome] = ["places", "names", "outcomes"].map((table) =>
      allowed(board, table, state),
    );
    // In an earlier run, a test that did not exist yet is not missing.
    if (board !== board.latest)
      board.outcomes.letters.forEach((all, at) => (inOutcome[at] &= /[^.]/.test(all)));
    const ofFinding = state.finding && (await board.findingRows(Number(state.finding)));
    const keeps = (row) =>
      inOutcome[outcome[row]] &&
      inName[name[row]] &&
      inPlace[place[row]] &&
      (!hasText || hasText(row)) &&
      (!ofFinding || ofFinding.has(row));
    return { keeps, search };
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
  function worstFirst({ filters, outcomes, rows: { outcome } }, rows) {
    const ranks = new Map(filters.size.choices.map(([size], rank) => [size, rank]));
    const rank = (row) => ranks.get(outcomes.size[outcome[row]]);
    const times = (row) => outcomes.times[outcome[row]] ?? 0;
    return rows
      .filter((row) => rank(row) !== undefined)
      .sort((a, b) => rank(a) - rank(b) || times(b) - times(a))
      .concat(rows.filter((row) => rank(row) === undefined));
  }

  const sorted = new WeakMap();

  // Gives the `rows` that pass, `count(status)`: how many would with that status instead, and the
  // `search` for the text.
  async function find(board, state) {
    const { keeps, search } = await sieve(board, state);
    if (!sorted.has(board)) sorted.set(board, sortOutcomes(board));
    const { kinds, kindOf } = sorted.get(board);
    const { name, outcome } = board.rows;
    const wanted = kinds.map((kind) => hasStatus(kind, state.status));
    const tallies = kinds.map(() => 0);
    // Tests with exactly the name that was typed come before all others.
    const exact = search && board.names.name.map((other) => other === search.text);
    const buckets = [...kinds, ...kinds].map(() => []);
    for (let row = 0; row < name.length; row++) {
      if (!keeps(row)) continue;
      const kind = kindOf[outcome[row]];
      tallies[kind]++;
      if (wanted[kind]) buckets[exact?.[name[row]] ? kind : kind + kinds.length].push(row);
    }
    const count = (status) =>
      tallies.reduce((sum, tally, kind) => sum + tally * hasStatus(kinds[kind], status), 0);
    const rows = [].concat(...buckets);
    return { rows: state.order === "error" ? worstFirst(board, rows) : rows, count, search };
  }

  return { find, sieve, FAILING };
});
