// Which op, dtype or backend a word names, by the spellings that render/site/data/filters.py lists.
opboard.define(["data"], async (data) => {
  const fold = (word) => word.toLowerCase().replace(/[.:]+/g, ".").replace(/\(\)$/, "");

  const bySpelling = Map.groupBy(
    (await data.load("spellings")).flatMap(([filter, value, others]) =>
      [value, ...others].map((spelling) => ({ filter, value, spelling })),
    ),
    ({ spelling }) => fold(spelling),
  );

  // The values of a filter that some text names. A value's own name means nothing else.
  function valuesOf(filter, text) {
    const named = (bySpelling.get(fold(text)) ?? []).filter((one) => one.filter === filter);
    const values = [...new Set(named.map(({ value }) => value))];
    return !values.length || values.includes(text) ? [text] : values;
  }

  // A typed word, with the values that it names by filter. `float16` and `torch.add` are whole
  // names, while `add` may also be a part of `addmm`.
  function read(typed) {
    const text = typed.toLowerCase();
    const named = bySpelling.get(fold(text)) ?? [];
    const isOwnName = ({ filter, value }) => filter !== "op" && value.toLowerCase() === text;
    return {
      text,
      values: new Map(named.map(({ filter }) => [filter, valuesOf(filter, typed)])),
      isWhole: named.some((one) => isOwnName(one) || /[.:]/.test(text)),
    };
  }

  return { valuesOf, words: (text) => (text.match(/[^\s`]+/g) ?? [text]).map(read) };
});
