// The fields that the explorer and Compare share: the text, and a menu for each filter.
opboard.define(["controls", "spellings"], (controls, spellings) => {
  const MOST_CHOICES = 3000;

  // The choices that some test has, or none if all tests have the same.
  function choicesOf(board, name) {
    const { table, separator, choices } = board.filters[name];
    const distinct = [...new Set(board[table][name])];
    const values = new Set(
      distinct.flatMap((one) => (one && separator ? one.split(separator) : one)),
    );
    const all =
      choices ??
      [...values]
        .filter(Boolean)
        .sort()
        .map((value) => [value, value]);
    const present = all.filter(([value, , members = [value]]) =>
      members.some((m) => values.has(m)),
    );
    return [["", "Any"], ...(values.size > 1 ? present.slice(0, MOST_CHOICES) : [])];
  }

  const remembered = new WeakMap();

  // Shows a state in the form. The filters in `unused` are hidden.
  function show({ elements }, board, state, unused = []) {
    const names = Object.keys(board.filters).filter((name) => elements[name]);
    if (!remembered.has(board))
      remembered.set(board, new Map(names.map((name) => [name, choicesOf(board, name)])));
    if (elements.q.value !== (state.q ?? "")) elements.q.value = state.q ?? "";
    for (const [name, choices] of remembered.get(board)) {
      const chosen = state[name] ?? "";
      const meant = spellings.valuesOf(name, chosen);
      const menu = elements[name];
      controls.offer(menu, choices, meant.length === 1 ? meant[0] : chosen);
      menu.closest("label").hidden = unused.includes(name) || (!chosen && choices.length === 1);
      menu.classList.toggle("chosen", Boolean(chosen));
    }
  }

  // Makes a button clear these keys of the address, and shows it while any is set.
  function offerClearing(button, keys, state, change) {
    button.hidden = !keys.some((key) => state[key]);
    button.onclick = () => {
      change(Object.fromEntries(keys.map((key) => [key, ""])));
      button.closest(".tool").querySelector("[name=q]").focus();
    };
  }

  const runChoices = (board) =>
    board.runs
      .map(({ id, release, date }) => [id, [id, release, date].filter(Boolean).join(" · ")])
      .reverse();

  // The index of a run, or -1. A release's label stands for its run.
  function runNamed({ runs }, name) {
    const index = runs.findIndex(({ id }) => id === name);
    return index < 0 ? runs.findLastIndex(({ release }) => release === name) : index;
  }

  const labelsOf = (board, name) => new Map(board.filters[name].choices);

  return { show, offerClearing, runChoices, runNamed, labelsOf };
});
