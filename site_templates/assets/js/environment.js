// How the environment differs between any two runs. There are too many pairs for Python to list,
// so this follows analyse/run/environments.py, and a browser test holds it to `opboard diff`.
opboard.define(["data"], (data) => {
  const LIST = new Intl.ListFormat("en-GB");

  // What a backend stated in a run, which is sent as its differences from the run's `joined`.
  function stated({ joined, own }, backend) {
    const merged = new Map([...joined, ...new Map(own).get(backend)]);
    return new Map([...merged].filter(([, value]) => value !== null));
  }
  const states = (run, backend) => run.own.some(([name]) => name === backend);

  // Gives each setting that changed, its old value or null, and its new one. With `only`, these
  // are the changes of that backend.
  return async (board, base, head, only) => {
    const runs = await data.load("environments");
    const now = runs[head];
    // From one run to the next, a backend that stated nothing keeps what it last did.
    const earlier = runs.slice(head === base + 1 ? 0 : base, base + 1);
    const compared = now.own
      .filter(([backend]) => !only || backend === only)
      .map(([backend]) => [backend, earlier.findLast((run) => states(run, backend))])
      .filter(([, run]) => run);
    const joined = new Map(now.joined);
    const isComplete = !board.runs[head].problem_count;
    const changes = compared.flatMap(([backend, run]) => {
      const before = stated(run, backend);
      return [...stated(now, backend)]
        .map(([key, value]) => ({ backend, key, old: before.get(key) ?? "", value }))
        .filter(({ key, old, value }) => old !== value && old !== joined.get(key))
        .filter(({ old }) => old || isComplete);
    });
    const alike = Map.groupBy(changes, ({ key, old, value }) => [key, old, value].join("\0"));
    return [...alike.keys()].sort().map((id) => {
      const [{ key, old, value }] = alike.get(id);
      const backends = alike.get(id).map(({ backend }) => backend);
      const isPlain =
        backends.length === compared.length || `${backends}`.toLowerCase() === key.toLowerCase();
      return [isPlain ? key : `${key} on ${LIST.format(backends)}`, old || null, value];
    });
  };
});
