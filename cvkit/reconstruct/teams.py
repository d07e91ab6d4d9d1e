"""Decide each track's role and team, over the whole footage at once.

Two kits are worn far more than any other: they are the teams. Whoever wears neither is a keeper, a
referee or a bystander, by where he stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from cvkit.arrays import Array
from cvkit.pitch import PENALTY_AREA_M, Pitch
from cvkit.reconstruct.stitching import typical_kit
from cvkit.vision.kits import GRASS, SHIRT, lab, signatures
from cvkit.vision.passages import Passage
from cvkit.vision.tracking import Track

_SAME_KIT = 20.0  # between two signatures
_MOST_SEEDS = 150
_LEAST_SPREAD = 5.0
_ODD = 2.9  # times a team's usual distance from its kit
_ASSISTANT_REACH_M = 2.5


@dataclass
class Identity:
    role: str | None  # None for someone who is not part of the match
    team: int | None = None


@dataclass
class Lineup:
    kits: Array  # (2, 3, 3): each team's shirt, shorts and socks in BGR, the darker shirt first; NaN if unseen
    grass: Array  # (3,): BGR, in the same light
    identities: list[list[Identity]]  # by passage and track


def find_teams(passages: Sequence[Passage], pitch: Pitch) -> Lineup:
    tracks = [track for passage in passages for track in passage.tracks]
    if not tracks:
        return Lineup(np.full((2, 3, 3), np.nan), np.full(3, np.nan), [[] for _ in passages])
    grass = np.median(np.concatenate([track.kits[:, GRASS] for track in tracks]), 0)
    worn = np.array([typical_kit(track, grass) for track in tracks])
    looks = np.array([track.roles.mean(0) for track in tracks])
    views = np.array([track.clear.sum() for track in tracks])
    beside = np.array([np.mean(pitch.outside_m(track.metres) > -0.3) for track in tracks])
    weights = (views + 0.3) * (1.05 - beside) * (0.3 + looks[:, 0])

    kits = _two_kits(worn, weights)
    distances = np.nan_to_num(cdist(signatures(worn), signatures(np.nan_to_num(kits))), nan=np.inf)
    distances[:, np.isnan(kits[:, 0, 0])] = np.inf
    nearest, distance = distances.argmin(1), distances.min(1)
    spread = np.zeros(len(tracks))
    for team in np.unique(nearest):
        own = nearest == team
        spread[own] = max(_LEAST_SPREAD, np.quantile(distance[own], 0.5, weights=weights[own], method="inverted_cdf"))
    # Positive for a kit that is neither team's. A glimpse proves less, and the detector has a say.
    oddness = np.log(distance / np.hypot(spread, 12 / np.sqrt(views + 1)) / _ODD + 1e-3) + 0.8 * (0.85 - looks[:, 0])

    first, identities = 0, []
    for passage in passages:
        own = slice(first, first := first + len(passage.tracks))
        identities.append(_cast(passage.tracks, nearest[own], oddness[own], looks[own], beside[own], pitch))
    _give_keepers_teams(passages, identities)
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


def _cast(
    tracks: Sequence[Track], teams: Array, oddness: Array, looks: Array, beside: Array, pitch: Pitch
) -> list[Identity]:
    """Each post (a goal, the referee's, a touchline) holds one person at a time: the likeliest."""
    identities = [Identity("player", int(team)) for team in teams]
    posts = [_post(track, look, share, pitch) for track, look, share in zip(tracks, looks, beside, strict=True)]
    claims = oddness + [0.9 * _as_deep_as_a_keeper(track, pitch) - 0.0 for track in tracks] + 0.5 * (beside > 0.9)
    held: dict[str, list[tuple[float, float]]] = {}
    for index in np.argsort(-claims * np.log([len(track) + 2 for track in tracks])):
        track, post = tracks[index], posts[index]
        start_s, end_s = track.time_s[[0, -1]]
        taken = any(
            min(end_s, last) - max(start_s, first) >= min(0.3, end_s - start_s) for first, last in held.get(post, [])
        )
        if claims[index] <= 0:
            continue
        if post == "away" or (taken and beside[index] > 0.5):
            identities[index] = Identity(None)
        elif not taken:
            held.setdefault(post, []).append((start_s, end_s))
            identities[index] = Identity("goalkeeper" if post.endswith("goal") else "referee")
        elif oddness[index] > 0.7:
            identities[index] = Identity("player")
    return identities


def _placed(track: Track) -> Array:
    return track.metres[~np.isnan(track.metres[:, 0])]


def _as_deep_as_a_keeper(track: Track, pitch: Pitch) -> float:
    """Return the share of a track that is spent in front of a goal."""
    x, y = np.abs(track.metres).T
    return float(np.mean((x > pitch.corner[0] - 6) & (y < 6)))


def _post(track: Track, looks: Array, beside: float, pitch: Pitch) -> str:
    """Say what job someone in an odd kit would have, from where he stands."""
    if not len(metres := _placed(track)):
        return "unknown goal" if looks[1] > looks[2] else "referee"
    x, y = np.median(metres, 0)
    depth = pitch.corner[0] - abs(x)
    if abs(y) > pitch.corner[1] - 1.5 and beside > 0.5:
        is_assistant = abs(y) < pitch.corner[1] + _ASSISTANT_REACH_M and looks[2] > 0.2
        return f"touchline {np.sign(y)}" if is_assistant else "away"
    if depth < -1.5 or (depth < 0 and abs(y) > 8):
        return "away"
    # Referees keep out of the middle of the penalty area, and keepers seldom leave it.
    if np.hypot(depth, 0.8 * y) < PENALTY_AREA_M[0] + 8 * (looks[1] - looks[2]):
        return f"{np.sign(x)} goal"
    return "referee"


def _give_keepers_teams(passages: Sequence[Passage], identities: list[list[Identity]]) -> None:
    """Defenders stand between their opponents and their goal, so a keeper's team is the one nearer him."""
    leanings = np.array([_leaning(passage, cast) for passage, cast in zip(passages, identities, strict=True)])
    times = np.array([passage.time_s.mean() for passage in passages])
    for passage, cast, time_s in zip(passages, identities, times, strict=True):
        # Teams change ends, so only the minutes around count.
        leaning = leanings @ np.exp(-np.abs(times - time_s) / 60)
        for track, identity in zip(passage.tracks, cast, strict=True):
            if identity.role == "goalkeeper" and leaning and len(metres := _placed(track)):
                identity.team = int(leaning * metres[:, 0].mean() > 0)


def _leaning(passage: Passage, cast: Sequence[Identity]) -> float:
    """Positive if team 1 stands further toward +x than team 0, summed over the passage's samples."""
    shape = (2, len(passage.frames))
    total, count, low, high = np.zeros(shape), np.zeros(shape), np.full(shape, np.inf), np.full(shape, -np.inf)
    for track, identity in zip(passage.tracks, cast, strict=True):
        if identity.team is not None:
            placed = ~np.isnan(track.metres[:, 0])
            at, x = (identity.team, track.sample[placed]), track.metres[placed, 0]
            total[at] += x
            count[at] += 1
            low[at], high[at] = np.minimum(low[at], x), np.maximum(high[at], x)
    both = (count > 0).all(0)
    sides = np.array([total[:, both] / count[:, both], low[:, both], high[:, both]])
    return float(np.tanh((sides[:, 1] - sides[:, 0]) / 2).sum())
