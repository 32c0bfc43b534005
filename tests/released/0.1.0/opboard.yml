title: Kept from 0.1.0
backends:
  - name: eager
  - name: inductor
    title: Inductor
configs: [dist-gloo]
expected:
  backends: [eager, inductor]
rerun: BACKEND={backend} pytest {node_id}
links:
  commit: https://example.org/commit/{commit}
causes:
  - match: out of memory
    title: Out of memory
    kind: infrastructure
stale_after_hours: 48
