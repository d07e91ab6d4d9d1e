"""Training and scoring for the models of `cvkit.insight`."""
