"""Training and evaluation of the networks. Training needs the `train` extra."""
