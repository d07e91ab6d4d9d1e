"""Scripts for developing cvkit. Run them from the checkout: `python -m tools.NAME`."""
