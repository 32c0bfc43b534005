// Finds the tests that some typed or pasted text means. Each finder gives a function of a row.
opboard.define(["spellings", "dom"], (spellings, { literally }) => {
  const MOST_WORDS = 30; // one bit each
  const SEPARATORS = /\.py\b|[./\\:]+/;

  // Copying a coloured line keeps the escape character, spells it out, or drops it.
  const COLOUR = /(?:\x1b|␛|\ufffd|\^\[|\\x1b|\\033|\\u001b|#x1B)\[[\d;]*m/g;
  const BARE_COLOUR = /\[\d{1,2}(?:;\d+)*m(?![\]-])/g;
  const withoutColours = (text) => text.replace(COLOUR, "").replace(BARE_COLOUR, "").trim();

  // How pytest, unittest, GoogleTest and Markdown set a name into a line: what is before and after.
  const ENDS = /^(?:$|[\s"'`,;)]|:(?!:)|\.(?![\w]))/;
  const SETTINGS = [
    [/(?:::|\w\.|(?:FAILED|ERROR|PASSED|FAIL:|ERROR:|-k) +)["'`]?$/, ENDS],
    [/(?:^|[\s`])$/, /^ +\([\w.]+\)/],
    [/`$/, /^`/],
  ];
  // In pytest's summary a message follows the id, and may name any other test.
  const BEFORE_MESSAGE = /^.*?(?:FAILED|ERROR) .*? - /;

  // The first name that the line holds in one of those ways, and of several there the longest.
  function nameIn(pasted, names) {
    const line = pasted.replaceAll("::dtypes::", ".dtypes."); // as Thunder's ids are stored
    let [found, first] = ["", (line.match(BEFORE_MESSAGE)?.[0] ?? line).length - 1];
    for (const name of names) {
      if (!name) continue;
      for (let at = line.indexOf(name); at >= 0 && at <= first; at = line.indexOf(name, at + 1)) {
        const [before, after] = [line.slice(0, at), line.slice(at + name.length)];
        const isSet = SETTINGS.some(([start, end]) => start.test(before) && end.test(after));
        if (isSet && (at < first || name.length > found.length)) [found, first] = [name, at];
      }
    }
    return found;
  }

  // A whole id, alone or in a line of a log. Where classes or modules share the test's name, the
  // ones that the line says most about are meant.
  function byId({ places, names, rows, size }, line) {
    const name = /[\s:.`]/.test(line) && nameIn(line, names.name);
    if (!name) return null;
    const words = new Set(line.match(/[\p{L}\p{N}_]+/gu));
    const said = (dotted) => dotted.split(/[./]/).filter((part) => words.has(part)).length;
    const scores = places.suite.map((suite, place) => said(suite) + said(places.classname[place]));
    const named = names.name.map((other) => other === name);
    let best = 0;
    for (let row = 0; row < size; row++) {
      if (named[rows.name[row]]) best = Math.max(best, scores[rows.place[row]]);
    }
    return (row) => named[rows.name[row]] && scores[rows.place[row]] === best;
  }

  // For each row of a filter's table, whether it has one of the wanted values.
  function having(board, name, wanted) {
    const { table, separator } = board.filters[name];
    const column = board[table][name];
    const holds = (value) => value?.split(separator).some((part) => wanted.includes(part));
    const fitting = new Set(separator ? [...new Set(column)].filter(holds) : wanted);
    return column.map((value) => fitting.has(value));
  }

  let lowered;

  const searchedTexts = ({ names, places }) =>
    (lowered ??= {
      names: names.name.map((name, index) => {
        const op = names.op[index];
        return (op && !name.includes(op) ? `${name} ${op}` : name).toLowerCase();
      }),
      places: places.backend.map((backend, index) =>
        [backend, places.config[index], places.suite[index], places.classname[index]]
          .join(" ")
          .toLowerCase(),
      ),
    });

  // Whether a text holds a word. A backend's name means the backend, wherever else it is written.
  function finderOf({ text, values, isWhole }) {
    if (!isWhole) return (searched) => searched.includes(text);
    if (values.has("backend")) return () => false;
    const whole = new RegExp(`(?<![a-z\\d])${literally(text)}(?![a-z\\d])`);
    return (searched) => whole.test(searched);
  }

  // Every word names the test's op, dtype or backend, or is in its name, op, class or suite.
  function byWords(board, typed) {
    const parts = (word) => word.text.split(SEPARATORS).filter(Boolean);
    const isPath = (word) => !word.values.size && parts(word).length;
    const words = typed
      .flatMap((word) => (isPath(word) ? parts(word).map((text) => ({ ...word, text })) : word))
      .slice(0, MOST_WORDS);
    const [inName, inPlace] = Object.entries(searchedTexts(board)).map(([table, texts]) => {
      const bits = new Int32Array(texts.length);
      words.forEach((word, bit) => {
        const isIn = finderOf(word);
        for (let index = 0; index < texts.length; index++) bits[index] |= isIn(texts[index]) << bit;
        for (const [filter, values] of word.values) {
          if (board.filters[filter].table !== table) continue;
          having(board, filter, values).forEach((has, index) => (bits[index] |= has << bit));
        }
      });
      return bits;
    });
    const all = 2 ** words.length - 1;
    const { name, place } = board.rows;
    return (row) => (inName[name[row]] | inPlace[place[row]]) === all;
  }

  // A phrase from a message or trace, however it was wrapped, and with or without pytest's "E".
  async function byPhrase(board, text, isWhole) {
    const words = text.replace(/^E\s+|^`|`$|\s*(\.\.\.|…)$/g, "").split(/\s+(?:E\s+)*/);
    const pattern = words.slice(0, 200).map(literally).join("\\s+(?:E\\s+)*");
    const phrase = new RegExp(isWhole ? `(?<!\\w)${pattern}(?!\\w)` : pattern, "i");
    const holds = (part) => part !== null && phrase.test(part);
    const found = (await board.textChunks()).flatMap(({ title, message, trace }) =>
      title.map((_, index) => holds(title[index]) || holds(message[index]) || holds(trace[index])),
    );
    return (row) => found[board.outcomes.text[board.rows.outcome[row]]];
  }

  async function search(board, text) {
    const id = byId(board, text);
    const words = spellings.words(text);
    const isWhole = words.every(({ values }) => values.size);
    const [inName, inError] = [id ?? byWords(board, words), await byPhrase(board, text, isWhole)];
    return { text, inName, inError, isId: Boolean(id) };
  }

  const lastSearches = new WeakMap();

  // Gives `inName(row)` and `inError(row)`, whether the text `isId`, and the `text` as it was read.
  function find(board, typed) {
    if (lastSearches.get(board)?.typed !== typed)
      lastSearches.set(board, { typed, found: search(board, withoutColours(typed) || typed) });
    return lastSearches.get(board).found;
  }

  return { find, having };
});
