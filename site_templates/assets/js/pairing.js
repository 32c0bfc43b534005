// Pairs each test with itself in another run, or with its twin on another backend, and sorts the
// pairs by their change. A pair is two results, `old` and `now`, each a `run`, `row` and `letter`.
opboard.define(["data", "filter"], (data, { FAILING }) => {
  const ABSENT = ".";

  const outcome = ({ outcomes, rows }, column, row) => outcomes[column][rows.outcome[row]];

  // Where a result is taken by itself, a flake is a failure like any other.
  const byItself = (board, letter) => board.by_itself[letter] ?? letter;

  // The run whose result the head's is set against, by `LOOKED_PAST` of timeline/changes.py.
  function oldRun(board, letters, base, head) {
    for (const passedOver of base < head ? [board.looked_past[letters[head]], ABSENT] : []) {
      let run = base;
      while (run >= 0 && passedOver.includes(letters[run])) run--;
      if (run >= 0) return run;
    }
    return base;
  }

  const oldLetter = (board, letters, base, head) => letters[oldRun(board, letters, base, head)];

  // Gives the pairs `byChange`, and how many tests both sides have. `eachPair(visit)` calls `visit`
  // with every pair, and `finer(old, now)` gives a change that the letters do not show.
  function sortPairs(board, eachPair, finer) {
    const byChange = new Map(board.filters.change.choices.map(([change]) => [change, []]));
    const fails = ({ letter }) => FAILING.includes(board.words[letter]);
    const failingInBoth = [];
    let shared = 0;
    eachPair((old, now) => {
      if (old.letter !== ABSENT && now.letter !== ABSENT) shared++;
      const change = board.change_table[old.letter + now.letter] ?? finer(old, now);
      if (change) byChange.get(change).push({ old, now });
      else if (fails(old) && fails(now)) failingInBoth.push({ old, now });
    });
    return { byChange, shared, failingInBoth };
  }

  // Adds the pairs whose failures have two causes, of those whose causes are still kept.
  async function withDifferent(board, { byChange, shared, failingInBoth: pairs }) {
    const runs = [...new Set(pairs.flatMap(({ old, now }) => [old.run, now.run]))];
    const boards = new Map(await Promise.all(runs.map(async (run) => [run, await board.at(run)])));
    const cause = ({ run, row }) => outcome(boards.get(run), "cause", row);
    const differ = ({ old, now }) => cause(old) && cause(now) && cause(old) !== cause(now);
    return { byChange: byChange.set("different", pairs.filter(differ)), shared };
  }

  async function acrossRuns(board, base, head) {
    const oldRuns = board.outcomes.letters.map((letters) => oldRun(board, letters, base, head));
    function eachPair(visit) {
      for (let row = 0; row < board.size; row++) {
        const [letters, run] = [outcome(board, "letters", row), oldRuns[board.rows.outcome[row]]];
        const letter = base < head ? letters[run] : byItself(board, letters[run]);
        visit({ run, row, letter }, { run: head, row, letter: letters[head] });
      }
    }
    const isKept = (run) => run === board.run || board.runs[run].details;
    // A run's own changes are those from the run before it.
    if (head === base + 1 && isKept(head)) {
      const own = await board.at(head);
      return sortPairs(board, eachPair, (_, { row }) => outcome(own, "change", row));
    }
    const { first_run: firstRun, ...pairs } = await data.load("worse");
    const worseThan = new Map(
      pairs.row.flatMap((row, at) => (pairs.run[at] === head ? [[row, pairs.old_runs[at]]] : [])),
    );
    const worse = (old, { row }) => worseThan.get(row)?.includes(old.run) && "worse";
    const sorted = await withDifferent(board, sortPairs(board, eachPair, worse));
    // What cannot be known has no list, which is not the same as an empty one.
    sorted.byChange.delete("slower");
    if (Math.min(base, head) < firstRun) sorted.byChange.delete("worse");
    if (![base, head].every(isKept)) sorted.byChange.delete("different");
    return sorted;
  }

  // A side is a backend in one configuration.
  const sideOf = ({ places }, place) =>
    places.backend[place] + (places.config[place] ? ` (${places.config[place]})` : "");

  async function acrossSides(board, run, base, head) {
    const twins = await board.twins();
    const sides = board.places.backend.map((_, place) => sideOf(board, place));
    const resultsOf = (side) =>
      [...twins.keys()]
        .filter((row) => sides[board.rows.place[row]] === side)
        .map((row) => ({ run, row, letter: byItself(board, outcome(board, "letters", row)[run]) }))
        .filter(({ letter }) => letter !== ABSENT);
    const lacking = { run, row: null, letter: ABSENT };
    function eachPair(visit) {
      const unpaired = new Map(resultsOf(base).map((old) => [twins[old.row], old]));
      for (const now of resultsOf(head)) {
        visit(unpaired.get(twins[now.row]) ?? lacking, now);
        unpaired.delete(twins[now.row]);
      }
      for (const old of unpaired.values()) visit(old, lacking);
    }
    return withDifferent(
      board,
      sortPairs(board, eachPair, () => null),
    );
  }

  return { oldLetter, acrossRuns, acrossSides, sideOf };
});
