"""Tracks -> players."""
