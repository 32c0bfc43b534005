// Pairs each test with itself in another run, or with its twin on another backend.
// Each way calls `visit(row, baseLetter, headLetter)` once per pair.
opboard.define([], () => {
  const ABSENT = ".";

  const lettersOf = ({ outcomes, rows }, row) => outcomes.letters[rows.outcome[row]];

  // Where a result is taken by itself, a flake is a failure like any other.
  const byItself = (letter) => letter.replace(/[fe]/, (flake) => flake.toUpperCase());

  // The letter that the head's is set against, as analyse/timeline/changes.py defines it.
  function oldLetter(board, letters, base, head) {
    if (base > head) return byItself(letters[base]);
    const lookingPast = (passedOver) => {
      let run = base;
      while (run >= 0 && passedOver.includes(letters[run])) run--;
      return letters[run];
    };
    return lookingPast(board.looked_past[letters[head]]) ?? lookingPast(ABSENT) ?? ABSENT;
  }

  function acrossRuns(board, base, head, visit) {
    const olds = board.outcomes.letters.map((all) => oldLetter(board, all, base, head));
    for (let row = 0; row < board.size; row++)
      visit(row, olds[board.rows.outcome[row]], lettersOf(board, row)[head]);
  }

  // A side is a backend in one configuration.
  const sideOf = ({ places }, place) =>
    places.backend[place] + (places.config[place] ? ` (${places.config[place]})` : "");

  // `twins` has a number for each row, which it shares with its twins.
  function acrossSides(board, twins, run, [base, head], visit) {
    const sides = board.places.backend.map((_, place) => sideOf(board, place));
    const letter = (row) => byItself(lettersOf(board, row)[run]);
    const rowsOf = (side) =>
      [...twins.keys()].filter(
        (row) => sides[board.rows.place[row]] === side && letter(row) !== ABSENT,
      );
    const unpaired = new Map(rowsOf(base).map((row) => [twins[row], row]));
    for (const row of rowsOf(head)) {
      const twin = unpaired.get(twins[row]);
      visit(row, twin === undefined ? ABSENT : letter(twin), letter(row));
      unpaired.delete(twins[row]);
    }
    for (const row of unpaired.values()) visit(row, letter(row), ABSENT);
  }

  return { acrossRuns, acrossSides, sideOf, ABSENT };
});
