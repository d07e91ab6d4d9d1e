"""The networks, in PyTorch, and `runtime`, which runs them without it."""
