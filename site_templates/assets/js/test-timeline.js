// A test's result in each run, as cells to choose from, and what lies between good and bad.
opboard.define(
  ["dom", "test-links", "environment", "commands"],
  (dom, links, environment, commands) => {
    const { element } = dom;
    const PASSING = ["passed", "xpassed", "retried"];
    const FAILING = ["failed", "error"];
    let groups = 0;

    // Radio buttons, so that the arrow keys go from run to run.
    function cells(board, { letters }, chosen, choose) {
      const name = `timeline-${groups++}`;
      const dates = new Set(board.runs.map(({ date }) => date));
      const needsIds = dates.has("") || dates.size < board.runs.length;
      const all = [...letters].map((letter, index) => {
        const [{ id, date }, word] = [board.runs[index], board.words[letter]];
        const title = `${[id, date].filter(Boolean).join(", ")}: ${word}`;
        const input = Object.assign(element("input"), {
          type: "radio",
          name,
          checked: index === chosen,
          ariaLabel: title,
          onchange: () => choose(index),
        });
        const texts = [date.replace(/ \d+$/, ""), needsIds && id.slice(-8)];
        const lines = texts.map((text) => text && element("span", text));
        return Object.assign(element("label", input, element(`i.${word}`), lines), { title });
      });
      const row = Object.assign(element("div.runs", all), {
        role: "radiogroup",
        ariaLabel: "Runs",
      });
      const reveal = new ResizeObserver(() => {
        if (!row.clientWidth) return;
        row.scrollLeft = all[chosen].offsetLeft - row.clientWidth / 2;
        reveal.disconnect();
      });
      reveal.observe(row);
      const stretches = letters
        .match(/(.)\1*/g)
        .map((same) => `${board.words[same[0]]} in ${dom.plural(same.length, "run")}`);
      const inWords = (stretches.length > 4 ? "…, " : "") + stretches.slice(-4).join(", then ");
      return element("div.history", row, element("span", inWords));
    }

    // The indexes of the last run in which the test passed, and of its first failure since, or -1.
    function range(board, { letters }) {
      const words = [...letters].map((letter) => board.words[letter]);
      const good = words.findLastIndex((word) => PASSING.includes(word));
      return { good, bad: words.findIndex((word, run) => run > good && FAILING.includes(word)) };
    }

    // What changed between the test's last good and first bad run, and how to find the commit.
    async function suspects(board, test) {
      const { good, bad } = range(board, test);
      if (good < 0 || bad < 0) return null;
      const [base, head] = [good, bad].map((run) => board.runs[run].commit);
      const changes = await environment(board, good, bad, test.backend);
      const setting = ([key, old, now]) =>
        element(
          "div",
          element("dt", key),
          element("dd", `${old ?? "not set"} → `, element("strong", now ?? "not set")),
        );
      const commits = `${base.slice(0, 10)}..${head.slice(0, 10)}`;
      const url = links.fromTemplate(board.links.compare, { base, head });
      const hasRange = base && head && base !== head;
      // A flake passes and fails at any commit.
      const isSteady = !(test.letters[bad] in board.by_itself);
      return element(
        "section.suspects",
        element("p.label", "Between the last good and the first bad run"),
        element(
          "p",
          hasRange && ["Commits ", element("code", dom.webLink(url, commits) || commits), ". "],
          base && base === head && "The commit is the same. ",
          !(base && head) && "No commits were recorded. ",
          changes.length ? "The environment changed:" : "No change of environment was recorded.",
        ),
        changes.length && element("dl.test-facts", changes.map(setting)),
        hasRange && isSteady && commands.bisect(board, test, good, bad),
      );
    }

    return { cells, range, suspects };
  },
);
