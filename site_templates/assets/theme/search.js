// The search box. It finds pages itself, and asks `opboard.searchSources` for anything else.
(() => {
  const opboard = (window.opboard ??= {});
  opboard.searchSources ??= [];

  const MOST_PAGES = 12;
  const root = document.documentElement.dataset.root;
  const input = document.getElementById("search");
  const list = document.getElementById("search-results");

  // People type dots, underscores and spaces alike.
  const fold = (text) => text.toLowerCase().replace(/[\s._:/-]+/g, " ").trim();

  let index;
  function loadIndex() {
    index ??= new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = `${root}search/search_index.js`;
      script.onload = script.onerror = () => resolve((opboard.searchIndex?.docs ?? []).map(toEntry));
      document.head.append(script);
    });
    return index;
  }

  // Each line of a generated page's text is another name for it.
  function toEntry({ title, location, text, kind }) {
    const names = [title, ...(kind ? text.split("\n") : [])].map(fold);
    return { title, url: location, kind: kind ?? "Page", names, text: fold(`${title} ${text}`) };
  }

  // Lower is better, and -1 is no match.
  function rank({ title, names, text }, typed, folded, words) {
    if (title === typed) return 0;
    if (!folded) return title.includes(typed) ? 1 : -1;
    if (!words.every((word) => text.includes(word))) return -1;
    if (names[0] === folded) return 1;
    if (names.includes(folded)) return 2;
    if (names.some((name) => name.startsWith(folded))) return 3;
    return names.some((name) => name.includes(folded)) ? 4 : 5;
  }

  async function findPages(typed) {
    const folded = fold(typed);
    const words = folded.split(" ");
    return (await loadIndex())
      .map((entry) => [rank(entry, typed, folded, words), entry])
      .filter(([score]) => score >= 0)
      .sort(([a, first], [b, second]) => a - b || first.title.length - second.title.length)
      .slice(0, MOST_PAGES)
      .map(([, entry]) => entry);
  }

  function element(tag, className, text) {
    return Object.assign(document.createElement(tag), { className, textContent: text });
  }

  function toItem({ title, url, kind, detail }) {
    const link = element("a", "", "");
    link.href = root + url;
    link.append(element("span", "found", title), element("span", "kind", kind));
    if (detail) link.append(element("span", "detail", detail));
    const item = element("li", "", "");
    item.append(link);
    return item;
  }

  async function search() {
    const typed = input.value.trim();
    const current = () => input.value.trim() === typed;
    if (!typed) {
      list.hidden = true;
      return;
    }
    list.ariaBusy = "true";
    const pages = await findPages(typed);
    if (!current()) return;
    const url = `explorer.html?${new URLSearchParams({ q: typed })}`;
    const last = toItem({ title: `All tests matching “${typed}”`, url, kind: "Explorer" });
    list.replaceChildren(...pages.map(toItem), last);
    list.hidden = false;
    for (const source of opboard.searchSources) {
      const found = await source(typed);
      if (current()) last.before(...found.map(toItem));
    }
    if (current()) list.ariaBusy = "false";
  }

  let searching = Promise.resolve();
  input.addEventListener("input", () => (searching = search()));
  input.addEventListener("focus", () => {
    loadIndex();
    list.hidden = !input.value.trim() || !list.firstChild;
  });

  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await searching;
    if (input.value.trim()) list.querySelector("a")?.click();
  });

  input.form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !list.hidden) {
      event.preventDefault();
      const stops = [input, ...list.querySelectorAll("a")];
      stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
    } else if (event.key === "Escape") {
      input.focus();
      list.hidden = true;
    }
  });

  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, (event) => {
      if (!input.form.contains(event.target)) list.hidden = true;
    });
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, select, textarea")) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
})();
