"""Score runs on rendered footage against its exact truth."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import typer
from trackers.eval import compute_hota_metrics

import cvkit
from cvkit.match import BOX, Match
from cvkit.train.evaluate import same_people
from cvkit.vision.detection import overlaps
from tools.render_match import truth_path

SAME_BALL = 12 / 1080  # of the picture's height


def figures(match: Match, video: Path) -> dict[str, float]:
    frames, truth = (pd.read_parquet(truth_path(video, name)) for name in ("frames", "tracking"))
    # No track may cross a cut, so a person counts as someone new in each shot.
    truth["track_id"] += 100 * frames.shot_id.to_numpy()[truth.frame]
    found = match.tracking.dropna(subset="x1")
    people, guesses = truth[truth.role != "ball"], found[found.role != "ball"]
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
    hota = compute_hota_metrics(true_ids, found_ids, ious)
    a, b = people.iloc[rows].reset_index(), guesses.iloc[columns].reset_index()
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
        "live_placed": float(placed[frames.view == "wide"].mean()),
        "replay_unplaced": float((~placed[frames.view == "replay"]).mean()),
        "view": float((frames.view == match.frames["view"]).mean()),
    }


def main(videos: list[Path]) -> None:
    """Run cvkit on each of VIDEOS, which `tools.render_match` made."""
    table = {}
    for video in videos:
        with TemporaryDirectory() as folder:
            table[video.stem] = figures(cvkit.run(video, folder, video=False), video)
    print(pd.DataFrame(table).assign(mean=lambda columns: columns.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    typer.run(main)
