// The board as it was in an earlier run. Every test keeps its row, so all that reads a board reads
// this too. Statuses come from the timeline, and the rest from the run's file in data/nights/.
opboard.define(["pairing", "dom"], (pairing, { plural }) => {
  const PLACE = ["backend", "config", "suite", "classname"];
  const NOT_KEPT = "This run is too old to have its messages and causes kept.";

  async function unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  }

  // The board's row for each test of a night.
  function rowsOf({ places, names, rows, size }, tests) {
    const placeOf = (table, index) => PLACE.map((column) => table[column][index]).join("\0");
    const wanted = new Map(tests.name.map((name) => [name, new Map()]));
    tests.name.forEach((name, index) => wanted.get(name).set(placeOf(tests, index), index));
    const byName = names.name.map((name) => wanted.get(name));
    const ids = places.backend.map((_, place) => placeOf(places, place));
    const found = [];
    for (let row = 0; row < size; row++) {
      const index = byName[rows.name[row]]?.get(ids[rows.place[row]]);
      if (index !== undefined) found[index] = row;
    }
    return found;
  }

  // Each outcome of the board with what its letters tell of the run.
  function outcomesAt(board, run) {
    const { letters } = board.outcomes;
    const unknown = Object.keys(board.outcomes).map((name) => [name, letters.map(() => null)]);
    const change = (all) => pairing.oldLetter(board, all, run - 1, run) + all[run];
    return {
      ...Object.fromEntries(unknown),
      letters: letters.map((all) => all.slice(0, run + 1)),
      status: letters.map((all) => board.statuses[all[run]] ?? null),
      change: letters.map((all) => (run && board.change_table[change(all)]) || null),
      text: letters.map(() => -1),
    };
  }

  // `night` is the run's unpacked file, if it is kept.
  function boardAt(board, run, night) {
    const tests = night?.tests ?? { name: [], title: [], message: [], trace: [] };
    const rows = rowsOf(board, tests);
    const outcomes = outcomesAt(board, run);
    const outcome = board.rows.outcome.slice();
    rows.forEach((row, text) => {
      const own = { letters: outcomes.letters[outcome[row]], text };
      outcome[row] = outcomes.letters.length;
      for (const [name, values] of Object.entries(outcomes))
        values.push(own[name] ?? tests[name]?.[text] ?? null);
    });
    const entry = async ({ text }) =>
      Object.fromEntries(Object.entries(tests).map(([name, all]) => [name, all[text] ?? null]));
    const leftOut = night?.left_out && plural(night.left_out, "failed or changed test");
    return {
      ...board,
      run,
      outcomes,
      rows: { ...board.rows, outcome },
      notice: night ? leftOut && `This run has no room for the details of ${leftOut}.` : NOT_KEPT,
      text: entry,
      details: entry,
      textChunks: async () => [tests],
      findingRows: async (number) => new Set(night?.findings[number - 1]?.map((at) => rows[at])),
    };
  }

  return { unpack, boardAt };
});
