"""Where the players are while the picture does not show them."""
