"""Find the two teams' kits, over the whole footage at once: those that are worn far more than any other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from cvkit.arrays import Array
from cvkit.pitch import Pitch
from cvkit.reconstruct.linking import typical_kit
from cvkit.reconstruct.roles import Identity, cast, give_keepers_teams, share_beside
from cvkit.vision.kits import SHIRT, lab, lit_grass, signatures
from cvkit.vision.passages import Passage

_SAME_KIT = 20.0  # between two signatures
_MOST_SEEDS = 150
_SPREAD = (5.0, 11.0)  # the least and the most that a team's usual distance from its kit is taken to be
_ODD = 2.9  # times that distance


@dataclass
class Lineup:
    kits: Array  # (2, 3, 3): each team's shirt, shorts and socks in BGR, the darker shirt first; NaN if unseen
    grass: Array  # (3,): BGR, in the same light
    identities: list[list[Identity]]  # by passage and track


def find_teams(passages: Sequence[Passage], pitch: Pitch, in_match: Array | None = None) -> Lineup:
    """Only passages that are `in_match` say what the kits are."""
    tracks = [track for passage in passages for track in passage.tracks]
    if not tracks:
        return Lineup(np.full((2, 3, 3), np.nan), np.full(3, np.nan), [[] for _ in passages])
    grass = lit_grass(np.concatenate([track.kits for track in tracks]))
    worn = np.array([typical_kit(track, grass) for track in tracks])
    looks = np.array([track.roles.mean(0) for track in tracks])
    views = np.array([track.clear.sum() for track in tracks])
    beside = np.array([share_beside(track, pitch) for track in tracks])
    weights = (views + 0.3) * (1.05 - beside) * (0.3 + looks[:, 0])
    if in_match is not None and in_match.any():
        weights *= np.where(in_match, 1, 1e-9).repeat([len(passage.tracks) for passage in passages])

    kits = _two_kits(worn, weights)
    distances = cdist(signatures(worn), signatures(np.nan_to_num(kits)))
    distances[:, np.isnan(kits[:, 0, 0])] = np.inf
    nearest, distance = distances.argmin(1), distances.min(1)
    spread = np.zeros(len(tracks))
    for team in np.unique(nearest):
        own = nearest == team
        spread[own] = np.clip(np.quantile(distance[own], 0.5, weights=weights[own], method="inverted_cdf"), *_SPREAD)
    # Positive for a kit that is neither team's. A glimpse proves less, and the detector has a say.
    oddness = np.log(distance / np.hypot(spread, 12 / np.sqrt(views + 1)) / _ODD + 1e-3) + 0.8 * (0.85 - looks[:, 0])

    ends = np.cumsum([len(passage.tracks) for passage in passages])
    each = zip(passages, np.split(nearest, ends), np.split(oddness, ends), strict=False)
    identities = [cast(passage, teams, odd, pitch) for passage, teams, odd in each]
    give_keepers_teams(passages, identities)
    return Lineup(kits, grass, identities)


def _two_kits(worn: Array, weights: Array) -> Array:
    """Return the pair of kits that most of the wearing is close to."""
    vectors = signatures(worn)
    seeds = np.argsort(-weights, kind="stable")[:_MOST_SEEDS]
    misfit = np.minimum(cdist(vectors[seeds], vectors), 2 * _SAME_KIT)
    costs = np.array([np.minimum(row, misfit) @ weights for row in misfit])
    kits = worn[seeds[list(np.unravel_index(costs.argmin(), costs.shape))]].astype(float)
    for _ in range(5):
        distances = cdist(signatures(kits), vectors)
        pull = weights * (distances.argmin(0) == np.arange(2)[:, None]) / (1 + (distances / _SAME_KIT) ** 4) + 1e-12
        kits = np.tensordot(pull / pull.sum(1, keepdims=True), worn, 1)
    kits = kits[np.argsort(lab(kits[:, SHIRT])[:, 0])]
    if np.linalg.norm(np.subtract(*signatures(kits))) < _SAME_KIT / 2:  # only one team is in the picture
        kits[0], kits[1] = kits.mean(0), np.nan
    return kits
