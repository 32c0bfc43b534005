// Gives each bar of a history its date, and makes it a link to its run. In the page's own HTML,
// that would be most of an op's page.
opboard.define(["dom"], async ({ element, pageLink }) => {
  const { content: runs } = await opboard.load(`data/recent.js?${Date.now()}`);
  // A page from an earlier build must not put its results on other runs.
  const isCurrent = document.querySelector(`.run-line a[href$="${runs.at(-1).page}"]`);

  function bar(word, index, words) {
    const { id, date, page } = runs.at(index - words.length);
    const title = `${[id, date].filter(Boolean).join(", ")}: ${word}`;
    return Object.assign(pageLink(page, element(`i.${word}`)), { title, tabIndex: -1 });
  }

  return (strip) => {
    if (!isCurrent) return;
    const words = [...strip.children].flatMap(({ className, style }) =>
      Array(Number(style.getPropertyValue("--n"))).fill(className),
    );
    strip.role = "group";
    strip.replaceChildren(...words.map(bar));
  };
});
