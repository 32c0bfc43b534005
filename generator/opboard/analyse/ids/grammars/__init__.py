"""The names that PyTorch, Thunder and ONNX generate. Each has `split(ids, vocabulary)`."""
