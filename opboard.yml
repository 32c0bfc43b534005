# The demo's settings. docs/configuration.md lists every key.
title: PyTorch operator tests
backends:
  - name: eager
  - name: torchscript
  - name: aot_eager
  - name: inductor
rerun: >-
  OP_BACKEND={backend} OP_SHARD=0/1 OP_SEED={env.seed} OP_TF32={env.allow_tf32}
  pytest examples/pytorch/recorder/{node_id}
