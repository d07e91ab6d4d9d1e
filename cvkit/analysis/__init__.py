"""What needs no pixels: periods, identities, off-screen players and events, from what was observed."""
