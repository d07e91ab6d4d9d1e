"""Observations -> tracking: whole tracks, their teams, and smooth positions in every frame."""
