"""The options of the player on the ball: how likely he is to take each, and how likely each is to come off."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from cvkit.arrays import Array, Rows, norms
from cvkit.insight.actions import NEXT_WITHIN_S
from cvkit.insight.scenes import ATTACK, DEFENCE, SLOTS, Scenes
from cvkit.nets.runtime import TableModel
from cvkit.pitch import A_SIDE, Pitch

# His options are a pass to each attacker's slot, and then these.
SHOOT, CLEAR, KEEP = range(A_SIDE, A_SIDE + 3)
OPTIONS = KEEP + 1
# The network's logits: for taking each option, for each pass arriving, and for the first defender holding him up.
TAKES, ARRIVES, HOLDS_UP = slice(0, OPTIONS), slice(OPTIONS, OPTIONS + A_SIDE), OPTIONS + A_SIDE
OPTION_OF = {"shot": SHOOT, "clearance": CLEAR, "loss": KEEP}
ENGAGED_M = 6.0

_AIM_RAD, _STRAY = 0.35, 0.02  # how far a failed pass's end lies off its line, and the share that could end anywhere
_PAST_HIM_M, _WITH_HIM_M = 2.0, 6.0


@dataclass
class Situations(Rows):
    scenes: Scenes
    holder: Array  # (n,): his slot, or -1
    # (n, 7): where the ball came from; whether from a team-mate, an opponent or a set piece; how long ago; the risk
    context: Array

    @property
    def is_option(self) -> Array:
        is_mate = self.scenes.is_present[:, ATTACK] & (np.arange(A_SIDE) != self.holder[:, None])
        return np.c_[is_mate, np.ones((len(self), OPTIONS - A_SIDE), bool)]

    @property
    def place(self) -> Array:
        return self.scenes.xy[np.arange(len(self)), self.holder]

    @property
    def has_ball(self) -> Array:
        """False too where an event's time is so far off that the ball is no longer with him."""
        return (self.holder >= 0) & (norms(self.scenes.ball - self.place) < _WITH_HIM_M)

    @property
    def is_usable(self) -> Array:
        return self.scenes.is_usable & self.has_ball

    @property
    def defender(self) -> Array:
        """The slot of the nearest outfield opponent, or -1 if none is near enough to have a say."""
        apart_m = np.nan_to_num(norms(self.scenes.xy - self.place[:, None]), nan=np.inf)
        apart_m = np.where(self.scenes.is_keeper, np.inf, apart_m)[:, DEFENCE]
        return np.where(apart_m.min(1) < ENGAGED_M, A_SIDE + apart_m.argmin(1), -1)

    def states(self) -> Array:
        """Return the network's input (n, 23, 8), on a pitch of the usual size, with the ball on its +y side.

        A player's row has his place and velocity, then whether he is there, has the ball, keeps goal, and is offside.
        """
        scenes, states = self.scenes, np.zeros((len(self), SLOTS + 1, 8), np.float32)
        is_below = self.place[:, 1] + 1e-4 * np.nansum(scenes.xy[..., 1], 1) < 0
        flip = np.c_[np.ones(len(self)), 1 - 2 * is_below][:, None]
        players, context = states[:, :SLOTS], states[:, SLOTS]
        players[..., :2] = np.nan_to_num(scenes.xy) * flip * (Pitch().corner / scenes.corner)[:, None]
        players[..., 2:4] = scenes.velocity * flip
        players[..., 4], players[..., 6] = scenes.is_present, scenes.is_keeper
        players[np.arange(len(self)), self.holder, 5] = 1
        players[:, ATTACK, 7] = expit(np.nan_to_num(scenes.xy[:, ATTACK, 0] - scenes.offside_x[:, None]))
        context[:, :2], context[:, 2:7] = self.context[:, :2] * flip[:, 0], self.context[:, 2:]
        context[:, 7] = np.log(norms(scenes.ball - self.place).clip(0.5, 5))  # how well he has it under control
        return states * np.c_[scenes.is_present, np.ones(len(self), bool)][..., None]


def situations_of(actions: pd.DataFrame, scenes: Scenes, risk: Array) -> Situations:
    """`risk` is the endings model's. A million events know more of it than our scarce tracking can teach."""
    before = actions.shift()
    since_s = (actions.chose_s - before.chose_s).fillna(np.inf).to_numpy()
    resumes = before.restart.notna().to_numpy() | (since_s > NEXT_WITHIN_S)
    follows = before.keeps.notna().to_numpy() & ~resumes & (since_s > 0)
    is_own = follows & (before.team == actions.team).to_numpy()
    origin = before[["x", "y"]].to_numpy() * np.where(is_own, 1, -1)[:, None] - np.nan_to_num(scenes.ball)
    came_from = np.where(follows[:, None], origin / (norms(origin)[:, None] + 10), 0)
    waited = np.log(np.where(follows, since_s, 2.5).clip(min=0.5) / 2.5)
    context = np.c_[came_from, is_own, follows & ~is_own, resumes, waited, risk + 1.5]
    return Situations(scenes, scenes.slot_of(actions.track_id.to_numpy(float)), context)


def evidence(actions: pd.DataFrame, situations: Situations) -> Array:
    """Return how well what happened fits each option (n, 14).

    A pass that fails has no receiver, so it is put down to those who stood in the direction where the ball ended.
    One to someone who is not in the scene fits nothing.
    """
    reach = situations.scenes.xy[:, ATTACK] - situations.place[:, None]
    went = (actions[["end_x", "end_y"]].to_numpy(float) - situations.place)[:, None]
    cosine = (reach * went).sum(-1) / (norms(reach) * norms(went) + 1e-6)
    width = _AIM_RAD + 2 / (norms(went) + 1)  # the nearer that it was stopped, the less its end says
    overhit = np.maximum(norms(went) - norms(reach), 0) / 15
    aimed = np.nan_to_num(np.exp((cosine - 1) / width**2 - overhit**2 / 2), nan=1) + _STRAY
    receiver, is_pass = actions.receiver_id.to_numpy(float)[:, None], (actions.kind == "pass").to_numpy()[:, None]
    passes = np.where(np.isnan(receiver), aimed, situations.scenes.id[:, ATTACK] == receiver) * is_pass
    others = actions.kind.map(OPTION_OF).to_numpy(float)[:, None] == np.arange(A_SIDE, OPTIONS)
    return np.c_[passes, others] * situations.is_option


def is_held_up(actions: pd.DataFrame, situations: Situations) -> Array:
    """Return 1 if he neither shot nor got the ball past the first defender, 0 if he did, and NaN if it is unknown."""
    goal, defender = situations.scenes.corner * (1, 0), situations.defender
    theirs_m = norms(situations.scenes.xy[np.arange(len(goal)), defender] - goal)
    ended_m = norms(actions[["end_x", "end_y"]].to_numpy(float) - goal)
    is_past = np.where(
        np.isnan(ended_m), np.nan, ended_m < np.minimum(theirs_m, norms(situations.place - goal)) - _PAST_HIM_M
    )
    kind, succeeds = actions.kind.to_numpy(), actions.succeeds.to_numpy()
    conditions = [defender < 0, kind == "shot", np.isin(kind, ["loss", "clearance"]) | (succeeds == 0), succeeds == 1]
    return np.select(conditions, [np.nan, 0, 1, 1 - is_past], np.nan)


@dataclass
class Chances:
    takes: Array  # (n, 14)
    arrives: Array  # (n, 11)
    holds_up: Array  # (n,)

    @property
    def completes(self) -> Array:
        """The chance (n,) that a pass arrives, before it is known whom it is for."""
        return (self.takes[:, ATTACK] * self.arrives).sum(1) / self.takes[:, ATTACK].sum(1)


class DecisionModel:
    def __init__(self, weights: Path | None = None) -> None:
        self.model = TableModel("decisions", weights)

    def __call__(self, situations: Situations) -> Chances:
        logits = self.model.predict(situations.states(), block=128)[0].astype(float)
        takes = softmax(np.where(situations.is_option, logits[:, TAKES], -np.inf), 1)
        return Chances(takes, expit(logits[:, ARRIVES]), expit(logits[:, HOLDS_UP]))
