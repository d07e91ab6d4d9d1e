"""What all the insights start from: a match's actions, and how the players stood at each."""

from functools import cached_property

from cvkit.arrays import Array
from cvkit.insight.actions import match_actions
from cvkit.insight.board import Board
from cvkit.insight.endings import Histories, scene_features
from cvkit.insight.features import action_features
from cvkit.insight.models import InsightModels
from cvkit.insight.options import situations_of
from cvkit.insight.pressure import pressure_counts
from cvkit.match import Match

_SURE_EVENT = 0.75  # the confidence of a kick whose ball is seen for about two thirds of its way


class Moments:
    """`actions`, `keys`, `scenes` and the arrays have a row for each action."""

    def __init__(self, match: Match, models: InsightModels) -> None:
        self.match, self.models = match, models
        self.board = Board(match)
        self.actions = match_actions(self.board, match.events)
        self.events = match.events.loc[self.actions.event].reset_index(drop=True)
        self.keys = self.events[["frame", "time_s"]].assign(team=self.actions.team, track_id=self.actions.track_id)
        self.scenes = self.board.scenes(self.actions["at"].to_numpy(), self.actions.team.to_numpy())
        self.features, self.pressure = action_features(self.actions), pressure_counts(self.scenes)
        histories = Histories(self.actions, self.features, scene_features(self.scenes, self.pressure))
        self.endings = models.endings(histories)
        self.situations = situations_of(self.actions, self.scenes, self.endings.risk)
        self.is_ball_sure = (self.events.confidence >= _SURE_EVENT).to_numpy() & self.situations.has_ball

    @cached_property
    def shooting(self) -> tuple[Array, Array]:
        """The chances that a shot would score, and would be on target, with no body part known."""
        return self.models.xg(self.features)
