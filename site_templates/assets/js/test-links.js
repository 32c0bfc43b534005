// How a test is named and linked to, wherever it is listed.
opboard.define(["address", "data"], (address, data) => {
  const explorer = (state) => `explorer.html?${address.query(state)}`;

  // `run` is the id of a run, if the link is to stay on it.
  function permalink(test, run) {
    const q = `${test.classname || test.suite}::${test.name}`;
    return explorer({ run, q, backend: test.backend, config: test.config, open: data.key(test) });
  }

  function backend(board, { backend, config }) {
    return (board.backendTitles.get(backend) ?? backend) + (config ? ` (${config})` : "");
  }

  // "known" or "flaky". In an earlier run a failure has its account of then, and a test stays flaky.
  function tag({ latest }, { account, row }) {
    if (["known", "flaky"].includes(account)) return account;
    return latest.test(row).is_flaky ? "flaky" : "";
  }

  const gist = ({ title, message }) =>
    (title ?? message ?? "").trim().split("\n", 1)[0].slice(0, 300);

  // Fills one of the `links` templates of opboard.yml; empty if it needs a value that is unknown.
  function fromTemplate(template, values) {
    const missing = Object.keys(values).some(
      (key) => template.includes(`{${key}}`) && !values[key],
    );
    const quote = (value) => String(value).split("/").map(encodeURIComponent).join("/");
    return missing ? "" : template.replace(/\{(\w+)\}/g, (_, key) => quote(values[key]));
  }

  return { explorer, permalink, backend, tag, gist, fromTemplate };
});
