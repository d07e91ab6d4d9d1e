"""A simulated match, seen through television cameras, with exact truth."""
