"""The sizes that the path network shares with the code that runs it."""

HZ = 10
WATCHED, PREDICTED = 2 * HZ, 4 * HZ
STEPS = WATCHED + PREDICTED
AGENTS = 3  # an attacker and two defenders
MEMBERS = 2
LATENT = 4
