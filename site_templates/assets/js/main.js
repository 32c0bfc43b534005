// Loads the modules that a page needs. A page opened from disk may not use ES modules or fetch(),
// so modules and data are classic scripts, which hand over their value through `opboard`.
(() => {
  const opboard = (window.opboard ??= {});
  const root = document.documentElement.dataset.root;
  const loading = new Map();

  opboard.load = (path) => {
    if (!loading.has(path)) {
      const script = Object.assign(document.createElement("script"), { src: root + path });
      const loaded = new Promise((resolve, reject) => {
        script.onload = () => resolve(script.value);
        script.onerror = () => {
          loading.delete(path);
          reject(new Error(`${path.split("?")[0]} could not be loaded.`));
        };
      });
      loading.set(path, loaded);
      document.head.append(script);
    }
    return loading.get(path);
  };

  const use = (name) => opboard.load(`assets/js/${name}.js`);

  // A module names the modules that it needs, and gets them as arguments.
  opboard.define = (needs, make) => {
    document.currentScript.value = Promise.all(needs.map(use)).then((modules) => make(...modules));
  };
  opboard.data = (build, json) => {
    document.currentScript.value = { build, content: JSON.parse(json) };
  };

  const FEATURES = {
    "[data-run-time]": "stale",
    "pre[data-copy]": "copy",
    "[data-filter]": "table-filter",
    ".strip": "history-bars",
    "#explorer": "explorer",
    "#compare": "compare",
  };
  for (const [selector, name] of Object.entries(FEATURES)) {
    const elements = document.querySelectorAll(selector);
    if (elements.length) use(name).then((start) => elements.forEach(start));
  }

  (opboard.searchSources ??= []).push(async (text) => (await use("search-source"))(text));
  document.getElementById("search")?.addEventListener("focus", () => use("search-source"));
})();
