// The files in data/, which render/site/data/explorer.py writes and describes.
opboard.define([], () => {
  // The index is small and never taken from a cache. It names the build that the rest must be of.
  const indexPath = `data/index.js?${Date.now()}`;

  async function load(name) {
    const { build } = await opboard.load(indexPath);
    const file = await opboard.load(`data/${name}.js?${build}`);
    if (file.build !== build)
      throw new Error("The site has been updated since this page was opened.");
    return file.content;
  }

  // A column with many repeats comes as its distinct values and each row's index in them.
  function expand(table) {
    for (const [column, { values, codes }] of Object.entries(table)) {
      if (codes) table[column] = codes.map((code) => values[code]);
    }
    return table;
  }

  async function loadChunk(number) {
    const { lines, line_count: counts, ...table } = expand(await load(`texts-${number}`));
    let end = 0;
    return {
      ...table,
      trace: counts.map((count) => count && lines.slice(end, (end += count)).join("\n")),
    };
  }

  const entry = (table, index) =>
    Object.fromEntries(Object.entries(table).map(([column, values]) => [column, values[index]]));

  async function loadBoard() {
    const { content: index } = await opboard.load(indexPath);
    const { places, names, outcomes, rows } = await load("tests");
    outcomes.letters.values = outcomes.letters.values.map((letters) =>
      letters.replace(/(.)\*/g, (_, letter) => letter.repeat(16)),
    );
    [names, outcomes].forEach(expand);
    const chunks = [];
    const chunk = (number) => (chunks[number] ??= loadChunk(number));
    const earlierBoards = [];

    // `shown` is the status to display, in which retried, fallout and missing count as statuses.
    function testIn({ outcomes, rows }, row) {
      const outcome = entry(outcomes, rows.outcome[row]);
      const shown = index.words[outcome.letters.at(-1)];
      const [place, name] = [entry(places, rows.place[row]), entry(names, rows.name[row])];
      return { row, shown, ...place, ...name, ...outcome };
    }

    const board = {
      ...index,
      run: index.runs.length - 1,
      places,
      names,
      outcomes,
      rows,
      size: rows.name.length,
      backendTitles: new Map(index.backends),
      opPages: new Map(index.ops),
      causePages: new Map(index.causes.map(([id, , page]) => [id, page])),

      test: (row) => testIn(board, row),

      // The board as it was in the run with this index.
      at: async (run) => (run === board.run ? board : boardAt(run)),

      // The rows of the tests that the run's finding is about. Findings count from 1.
      findingRows: async (number) => (await boardAt(board.run)).findingRows(number),

      // A test's cause title, message and trace.
      async text({ text }) {
        const number = index.text_ends.findIndex((end) => text < end);
        return entry(await chunk(number), text - (index.text_ends[number - 1] ?? 0));
      },

      // For each row, a number that it shares with the same test on other backends.
      async twins() {
        let number = 0;
        return (await load("twins")).steps.map((step) => (number += step));
      },

      textChunks: () => Promise.all(index.text_ends.map((_, number) => chunk(number))),

      async details({ row }) {
        const details = await load("details");
        return {
          ms: details.rows.ms[row],
          ...entry(expand(details.origins), details.rows.origin[row]),
        };
      },
    };
    board.latest = board;

    async function boardAt(run) {
      const earlier = await opboard.load("assets/js/earlier.js");
      const name = index.runs[run].details;
      const night = name && !earlierBoards[run] && (await earlier.unpack(await load(name)));
      const test = (row) => testIn(earlierBoards[run], row);
      return (earlierBoards[run] ??= { ...earlier.boardAt(board, run, night), test });
    }
    return board;
  }

  // Tells a test apart in an address, and stays the same from build to build.
  function key({ backend, config, suite, classname, name }) {
    let hash = 0xcbf29ce484222325n;
    for (const letter of [backend, config, suite, classname, name].join("\0")) {
      hash = BigInt.asUintN(64, (hash ^ BigInt(letter.codePointAt(0))) * 0x100000001b3n);
    }
    return hash.toString(36);
  }

  let board;
  return { load, board: () => (board ??= loadBoard()), key };
});
