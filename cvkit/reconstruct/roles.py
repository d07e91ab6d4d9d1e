"""Say what each person in a passage is, given how unlike both teams' kits his own is.

Whoever wears neither kit is a keeper, a referee or a bystander, by where he stands.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cvkit.arrays import Array
from cvkit.pitch import A_SIDE, PENALTY_AREA_M, Pitch
from cvkit.vision.passages import Passage
from cvkit.vision.tracking import Track

_ASSISTANT_REACH_M = 2.5  # beyond the touchline
_KEEPER_REACH_M = 32  # from his goal
_BACK_LINE = 4
_CLEARLY_ODD = 0.7
_SAME_ENDS_FOR_S = 60  # teams change ends, so only the minutes around a passage say who defends which


@dataclass
class Identity:
    role: str | None  # None for someone who is not part of the match
    team: int | None = None


def share_beside(track: Track, pitch: Pitch) -> float:
    """Return the share of a track that is spent on or beyond the lines."""
    return float(np.mean(pitch.outside_m(track.metres) > -0.3))


def cast(passage: Passage, teams: Array, oddness: Array, pitch: Pitch) -> list[Identity]:
    """`teams` are those whose kits are nearest, and `oddness` is positive where even that is far off.

    Each post (a goal, a touchline, the referee's) holds one person at a time: the likeliest.
    """
    tracks = passage.tracks
    beside = np.array([share_beside(track, pitch) for track in tracks])
    in_goal = np.array(
        [np.mean((np.abs(track.metres) * (-1, 1) < (6 - pitch.corner[0], 6)).all(1)) for track in tracks]
    )
    claims = oddness + 0.9 * in_goal + 0.5 * (beside > 0.9)
    evidence = np.array([np.log1p(np.sum(track.confidence**2)) for track in tracks])
    last_man = _last_man_shares(passage, beside)
    identities = [
        Identity(None) if _keeps_off(track, pitch) else Identity("player", int(team))
        for track, team in zip(tracks, teams, strict=True)
    ]
    held: dict[str, Array] = defaultdict(lambda: np.zeros(len(passage.frames), bool))
    for index in np.argsort(-np.minimum(claims, 1) * evidence, kind="stable")[: np.sum(claims > 0)]:
        track = tracks[index]
        post = _post(track, beside[index], last_man[index], pitch)
        is_taken = post is not None and held[post][track.sample].mean() > 0.3
        if post is None or (is_taken and beside[index] > 0.5):
            identities[index] = Identity(None)
        elif not is_taken:
            held[post][track.sample] = True
            identities[index] = Identity("goalkeeper" if post.endswith("goal") else "referee")
        elif oddness[index] > _CLEARLY_ODD:
            identities[index] = Identity("player")
    return identities


def _keeps_off(track: Track, pitch: Pitch) -> bool:
    """Coaches and substitutes may wear a team's colours, but they stay behind the line."""
    outside_m = pitch.outside_m(track.metres)
    return bool(np.mean(outside_m > 0) > 0.9 and np.median(outside_m) > 0.6)


def _placed(track: Track) -> Track:
    return track[~np.isnan(track.metres[:, 0])]


def _last_man_shares(passage: Passage, beside: Array) -> list[float]:
    """Return the share of each track for which nobody on the pitch is nearer his end's goal line."""
    placed = [_placed(track) for track in passage.tracks]
    furthest = np.full((len(passage.frames), 2), -np.inf)  # toward -x, and toward +x
    for track, share in zip(placed, beside, strict=True):
        if share < 0.5:
            furthest[track.sample] = np.maximum(furthest[track.sample], track.metres[:, :1] * (-1, 1))
    return [
        np.sum(np.abs(track.metres[:, 0]) >= furthest[track.sample, (track.metres[:, 0] > 0).astype(int)])
        / max(len(track), 1)
        for track in placed
    ]


def _post(track: Track, beside: float, last_man: float, pitch: Pitch) -> str | None:
    """Say what job someone in an odd kit has, if any."""
    _, keeper_like, referee_like = track.roles.mean(0)
    if not len(metres := _placed(track).metres):
        return "either goal" if keeper_like > referee_like else "referee"
    x, y = np.median(metres, 0)
    depth = pitch.corner[0] - abs(x)
    if abs(y) > pitch.corner[1] - 1.5 and beside > 0.5:
        is_assistant = abs(y) < pitch.corner[1] + _ASSISTANT_REACH_M and referee_like > 0.2
        return f"{np.sign(y)} touchline" if is_assistant else None
    if depth < -2 or (depth < 0 and abs(y) > 8):
        return None
    # Referees keep out of the middle of the penalty area, and a keeper who leaves it is still the last man.
    reach_m = _KEEPER_REACH_M if last_man > 0.8 else PENALTY_AREA_M[0] - 3
    return f"{np.sign(x)} goal" if np.hypot(depth, 0.8 * y) < reach_m + 8 * (keeper_like - referee_like) else "referee"


def give_keepers_teams(passages: Sequence[Passage], identities: Sequence[Sequence[Identity]]) -> None:
    """Defenders stand between their opponents and their goal, so a keeper's team is the one nearer him."""
    leanings = np.array([_leaning(passage, people) for passage, people in zip(passages, identities, strict=True)])
    times = np.array([passage.time_s.mean() for passage in passages])
    for passage, people, time_s in zip(passages, identities, times, strict=True):
        leaning = leanings @ np.exp(-np.abs(times - time_s) / _SAME_ENDS_FOR_S)
        for track, identity in zip(passage.tracks, people, strict=True):
            if identity.role == "goalkeeper" and leaning and len(metres := _placed(track).metres):
                identity.team = int(leaning * metres[:, 0].mean() > 0)


def _leaning(passage: Passage, people: Sequence[Identity]) -> float:
    """Positive if team 1 defends the goal at +x, summed over the passage's samples.

    At the end where play is, the defenders are deeper on average, have the deeper back four, and
    are more in number.
    """
    teams, filled = np.full((2, len(passage.frames), A_SIDE), np.nan), np.zeros((2, len(passage.frames)), int)
    for track, identity in zip(passage.tracks, people, strict=True):
        if (team := identity.team) is not None:
            teams[team, track.sample, filled[team, track.sample] % A_SIDE] = track.metres[:, 0]
            filled[team, track.sample] += 1
    teams = teams[:, np.isfinite(teams).any(2).all(0)]
    end = np.sign(np.nansum(teams, (0, 2)))
    depths = -np.sort(-teams * end[:, None], axis=2)  # deepest first, NaN last
    counts = np.isfinite(depths).sum(2)
    means = np.nansum(depths, 2) / counts
    back_line = np.nanmean((depths[1] - depths[0])[:, :_BACK_LINE], 1)
    signs = np.tanh(np.array([means[1] - means[0], back_line, counts[1] - counts[0]]) / 2)
    return float((1, 1, 0.5) @ signs @ end)
