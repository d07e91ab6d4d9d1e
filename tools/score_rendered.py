"""Score runs on rendered footage against its exact truth."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import typer
from scipy.optimize import linear_sum_assignment
from trackers.eval import compute_hota_metrics, compute_identity_metrics

import cvkit
from cvkit.arrays import Array
from cvkit.match import Match
from cvkit.schemas import BOX, RESTARTS
from cvkit.train.evaluate import same_people
from cvkit.vision.detection import overlaps
from tools.render_match import truth_path

SAME_BALL = 12 / 1080  # of the picture's height
IN_THE_AIR_M = 1.0
NEVER_EXCUSED = (*RESTARTS, "goal", "substitution")  # other events count only if they happen in wide play


def paired(frames: pd.DataFrame, truth: pd.DataFrame, found: pd.DataFrame) -> tuple[Any, ...]:
    """Return each frame's true ids, found ids and overlaps; and then the true and the found rows that pair off."""
    people, guesses = truth[truth.role != "ball"], found[(found.role != "ball") & found.x1.notna()]
    true_ids, found_ids, ious, rows, columns = [], [], [], [], []
    true_boxes, found_boxes = people[BOX].to_numpy(float), guesses[BOX].to_numpy(float)
    for frame in frames.frame:
        true, guessed = (np.arange(*np.searchsorted(table.frame, (frame, frame + 1))) for table in (people, guesses))
        true_ids.append(people.track_id.to_numpy()[true])
        found_ids.append(guesses.track_id.to_numpy()[guessed])
        ious.append(iou := overlaps(true_boxes[true], found_boxes[guessed]))
        row, column = same_people(iou)
        rows += true[row].tolist()
        columns += guessed[column].tolist()
    return true_ids, found_ids, ious, people.iloc[rows].reset_index(), guesses.iloc[columns].reset_index()


def figures(match: Match, video: Path) -> dict[str, float]:
    """Score each shot on its own."""
    frames, truth = (pd.read_parquet(truth_path(video, name)) for name in ("frames", "tracking"))
    is_live = (frames["view"] == "wide") & (frames.period.notna() | frames.period.isna().all())
    truth, found = (
        table.assign(track_id=table.track_id + 10**5 * frames.shot_id.to_numpy()[table.frame])
        for table in (truth[is_live.to_numpy()[truth.frame]], match.tracking.dropna(subset="x1"))
    )
    true_ids, found_ids, ious, a, b = paired(frames, truth, found)
    hota = compute_hota_metrics(true_ids, found_ids, ious)
    teams = pd.DataFrame({"same": a.team == b.team, "swapped": a.team == 1 - b.team})[a.team.notna()].fillna(False)
    ball = truth[truth.role == "ball"].merge(found[found.role == "ball"], on="frame", suffixes=("", "_found"))
    offset = np.hypot(
        *((ball[BOX].to_numpy() - ball[[f"{side}_found" for side in BOX]].to_numpy()).reshape(-1, 2, 2).mean(1)).T
    )
    on_ball = int((offset <= SAME_BALL * match.info["source"]["height"]).sum())
    placed = frames.frame.isin(match.tracking.frame[match.tracking.x.notna()])
    return {
        "error_m": float(np.hypot(a.x - b.x, a.y - b.y).fillna(np.inf).median()),
        "speed_error": float((np.hypot(a.vx, a.vy) - np.hypot(b.vx, b.vy)).abs().median()),
        **{name: float(hota[name]) for name in ("HOTA", "DetA", "AssA", "LocA")},
        "team": float(teams.mean().max()),
        "role": float((a.role == b.role).mean()),
        "ball_recall": on_ball / (truth.role == "ball").sum(),
        "ball_precision": on_ball / max((found.role == "ball").sum(), 1),
        "live_placed": float(placed[is_live].mean()),
        "replay_unplaced": float((~placed[frames.view == "replay"]).mean()),
        "view": float((frames.view == match.frames["view"]).mean()),
    }


def match_figures(match: Match, video: Path) -> dict[str, float]:
    """Score what spans the cuts: periods, identities, numbers, the ball's flight and events."""
    frames, truth, events = (pd.read_parquet(truth_path(video, name)) for name in ("frames", "tracking", "events"))
    if frames.period.notna().any():
        truth = truth[frames.period.notna().to_numpy()[truth.frame]]
    true_ids, found_ids, ious, a, b = paired(frames, truth, match.tracking)
    is_swapped = int((a.team != b.team).mean() > 0.5)
    shown = frames["view"].to_numpy()[events.frame] == "wide"
    events = events.assign(team=events.team ^ is_swapped)[shown | events.type.isin(NEVER_EXCUSED)]
    ours = match.events[
        (frames["view"].to_numpy()[match.events.frame] == "wide") | match.events.type.isin(NEVER_EXCUSED)
    ]
    air = truth[truth.z > IN_THE_AIR_M].merge(
        match.tracking.query("role == 'ball'").fillna({"z": 0}), on="frame", suffixes=("", "_found")
    )
    misses_m = np.linalg.norm(
        air[["x", "y", "z"]].to_numpy() - air[["x_found", "y_found", "z_found"]].to_numpy(), axis=1
    )
    true_periods = frames.groupby("period").time_s.agg(["min", "max"]).to_numpy()
    periods = np.reshape(
        [(each["start_s"], each["end_s"]) for each in match.info["periods"] if each["period"]], (-1, 2)
    )
    numbered, players = b.number.notna(), a.number.notna()
    by_track = (a.number == b.number)[numbered].fillna(False).groupby(b.track_id).mean()
    return {
        "period_error_s": float(np.abs(periods - true_periods).max(initial=0))
        if len(periods) == len(true_periods)
        else np.inf,
        "IDF1": float(compute_identity_metrics(true_ids, found_ids, ious)["IDF1"]),
        "numbered_rows": float(numbered[players].mean()),
        "numbered_rows_right": float((a.number == b.number)[numbered].fillna(False).mean()),
        "numbered_players": len(by_track),
        "numbered_players_right": float((by_track > 0.5).mean()),
        "air_ball_placed": float(np.isfinite(misses_m).sum() / (truth.z > IN_THE_AIR_M).sum()),
        "air_ball_median_m": float(np.nanmedian(misses_m)),
        "air_ball_within_2m": float(np.mean(misses_m[np.isfinite(misses_m)] < 2)),
        "event_F1": f1(events, ours),
        **{f"{kind}_F1 ({len(own)})": f1(own, ours[ours.type == kind]) for kind, own in events.groupby("type")},
    }


def matched(truth: pd.DataFrame, found: pd.DataFrame) -> tuple[Array, Array]:
    """Pair events off one to one: of the same type and team, and within a second."""
    keys = [(table.type + table.team.astype("str").fillna("")).to_numpy(str) for table in (truth, found)]
    same = (keys[0][:, None] == keys[1]) & (np.abs(truth.time_s.to_numpy()[:, None] - found.time_s.to_numpy()) <= 1)
    rows, columns = linear_sum_assignment(same, maximize=True)
    return rows[same[rows, columns]], columns[same[rows, columns]]


def f1(truth: pd.DataFrame, found: pd.DataFrame) -> float:
    return 2 * len(matched(truth, found)[0]) / (len(truth) + len(found))


def main(videos: list[Path]) -> None:
    """Run cvkit on each of VIDEOS, which `tools.render_match` made."""
    table = {}
    for video in videos:
        with TemporaryDirectory() as folder:
            match = cvkit.run(video, folder, video=False)
        table[video.stem] = figures(match, video) | match_figures(match, video)
    print(pd.DataFrame(table).round(3).to_string())


if __name__ == "__main__":
    typer.run(main)
