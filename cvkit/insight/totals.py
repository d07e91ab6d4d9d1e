"""Sum the insights up by player and by team."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from cvkit.insight.moments import Moments
from cvkit.insight.shape import defending, formation, line_height_m
from cvkit.schemas import conformed

Tables = Mapping[str, pd.DataFrame]

_PRESSING_X = 0.2  # of the way from the halfway line to the goal: PPDA counts the passer's own three fifths
_INTERCEPTED_M = 15.0  # a pass that an opponent takes further off than this was only picked up
_FEWEST_FOR_INTERVAL = 3


def sums(tables: Tables, key: str, index: pd.Index) -> pd.DataFrame:
    """Return the totals for each of `index`, which are values of the column `key` in every table."""
    events, shots, actions, decisions, runs = (
        tables[name] for name in ("events", "shots", "possessions", "decisions", "runs")
    )
    passes = events[events.type == "pass"]
    parts = {
        "passes": (passes, 1),
        "passes_completed": (passes, passes.outcome == "complete"),
        "shots": (shots, 1),
        "xg": (shots, shots.xg),
        "reward": (actions, actions.reward),
        "runs": (runs, 1),
        "runs_served": (runs, runs.got_ball),
        "obso_gain": (runs, runs.obso_gain),
    }
    for side, prefix in (("attack", ""), ("defence", "defensive_")):
        judged = decisions[(decisions.side == side) & decisions.verdict.notna()]
        parts[f"{prefix}decisions"] = judged, 1
        parts |= {
            f"{prefix}{kind}s": (judged, judged.verdict == kind) for kind in ("tactical_error", "technical_error")
        }
    columns = {
        name: rows.assign(amount=amount).groupby(key).amount.sum().astype(float)
        for name, (rows, amount) in parts.items()
    }
    return pd.DataFrame({name: column.reindex(index, fill_value=0) for name, column in columns.items()})


def space_ranking(offball: pd.DataFrame, key: str) -> pd.DataFrame:
    """Return each player's mean C-OBSO per chance, with its count, Student's 95% interval, and its rank."""
    each = offball.dropna(subset="c_obso").groupby(key).c_obso.agg(["mean", "sem", "size"]).astype(float)
    half = (each["sem"] * stdtrit(each["size"] - 1, 0.975)).where(each["size"] >= _FEWEST_FOR_INTERVAL)
    columns = {
        "chances": each["size"],
        "c_obso": each["mean"],
        "c_obso_rank": each["mean"].round(7).rank(ascending=False, method="min"),
    }
    return pd.DataFrame(
        columns | {"c_obso_low": (each["mean"] - half).clip(lower=0), "c_obso_high": each["mean"] + half}
    )


def player_table(players: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    totals = sums(tables, "track_id", pd.Index(players.track_id)).join(space_ranking(tables["offball"], "track_id"))
    totals = totals.fillna({"chances": 0})
    return conformed(players.drop(columns=totals.columns).join(totals, "track_id"), "players")


def with_ratios(teams: pd.DataFrame) -> pd.DataFrame:
    return teams.assign(
        possession=teams.possession_s / teams.in_play_s.where(teams.in_play_s > 0),
        ppda=teams.passes_allowed / teams.challenges.where(teams.challenges > 0),
    )


def _pressing(moments: Moments, teams: pd.Index) -> pd.DataFrame:
    rows = moments.actions[moments.actions.x < _PRESSING_X * moments.actions.goal_x]
    is_short = np.hypot(rows.end_x - rows.x, rows.end_y - rows.y) < _INTERCEPTED_M
    is_cut_out = (rows.kind == "pass") & (moments.events.outcome[rows.index] == "incomplete") & is_short
    counts = {"passes_allowed": rows.kind == "pass", "challenges": is_cut_out | rows.kind.isin(["loss", "fouled"])}
    return pd.DataFrame(counts).groupby(1 - rows.team).sum().reindex(teams, fill_value=0)


def team_table(moments: Moments, tables: Tables) -> pd.DataFrame:
    board = moments.board
    teams = pd.DataFrame(moments.match.info["teams"]).reindex(columns=["team", "name", "goals"]).set_index("team")
    possession_s = [np.sum(board.possession == team) * board.step_s for team in teams.index]
    scenes = [defending(board, team) for team in teams.index]
    table = teams.join([sums(tables, "team", teams.index), _pressing(moments, teams.index)]).assign(
        conceded=teams.goals.to_numpy()[::-1],
        possession_s=possession_s,
        in_play_s=sum(possession_s),
        line_height_m=[line_height_m(each) for each in scenes],
        formation=[formation(each) for each in scenes],
    )
    return conformed(with_ratios(table).reset_index(), "teams")
