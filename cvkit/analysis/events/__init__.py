"""Positions -> events."""
