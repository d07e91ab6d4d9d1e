"""Cut tracks into spells: unbroken stretches of time in which a player is seen."""

from dataclasses import dataclass

import numpy as np

from cvkit.analysis.overview import Overview, Players
from cvkit.arrays import Array


@dataclass
class Spells:
    """In order of track, and then of time."""

    starts: Players  # each spell's first row
    ends: Players  # and its last
    of_row: Array  # the spell of each of the overview's rows

    def __len__(self) -> int:
        return len(self.starts)


def find_spells(seen: Overview) -> Spells:
    players = seen.players
    order = np.argsort(players.id, kind="stable")
    is_first = np.ones(len(order), bool)
    is_first[1:] = (np.diff(players.id[order]) != 0) | (np.diff(players.at[order]) > 1)
    of_row = np.empty(len(order), np.int32)
    of_row[order] = np.cumsum(is_first) - 1
    return Spells(players[order[is_first]], players[order[np.roll(is_first, -1)]], of_row)
