"""Follow one physical camera through a passage: it stays in one place, and pans, tilts and zooms."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from cvkit.arrays import Array, stretches
from cvkit.camera import AIM, MOUNT, PARAMETERS, PX, ground, screen_grid
from cvkit.pitch import Pitch
from cvkit.vision.calibration import CONVINCING, Support, find_camera, line_pulls, settle, support
from cvkit.vision.fitting import Flow, Pulls, carried, fit_together, landmark_pulls
from cvkit.vision.markings import Sighting
from cvkit.vision.tracking import statures
from cvkit.vision.watching import Sample, flows

_MOST_TRIES = 8  # pictures calibrated alone, to learn where the camera stands
# Where this little of the markings is on paint, try whether the picture was reframed, and believe so if
# that puts this much more on it.
_ILL_FITTING, _WORTH_REFRAMING = 0.7, 0.1
_TRUSTED_FOR_S = 4.0  # how far the flow alone may carry a confirmed camera
_PLAUSIBLE_STATURE = (0.7, 1.4)  # the people's height, over what the camera expects


def follow_camera(samples: Sequence[Sample], pitch: Pitch) -> Array:
    """Return each sample's camera (n, 15); NaN where it is not sure."""
    sightings = {index: sample.sighting for index, sample in enumerate(samples) if sample.sighting}
    cameras = np.full((len(samples), PARAMETERS), np.nan)
    if (start := _best_start(sightings, pitch)) is None:
        return cameras
    first, cameras[first] = start
    flow = Flow(np.arange(len(samples) - 1), flows(samples))
    trusted = {first: sightings[first]}
    for step, end in ((1, len(samples)), (-1, -1)):
        for index in range(first + step, end, step):
            before, after = flow.points[min(index, index - step)][::step]
            cameras[index] = carried(cameras[index - step], before, after)
            if index in sightings:
                cameras[index], verdict = _corrected(cameras[index], sightings[index], pitch)
                if not verdict.contradicts:
                    trusted[index] = sightings[index]

    def adjusted(cameras: Array, sigmas_px: Sequence[float], reframed: bool) -> tuple[Array, list[Support]]:
        for sigma_px in sigmas_px:
            cameras = fit_together(cameras, partial(_evidence, trusted, pitch, sigma_px), flow, reframed)
        return cameras, [support(cameras[index], sighting, pitch) for index, sighting in sightings.items()]

    cameras, verdicts = adjusted(cameras, (3, 1.8, 1.2), reframed=False)
    if _painted(verdicts) < _ILL_FITTING:
        freer, its_verdicts = adjusted(cameras, (25, 12, 12, 6, 6, 4, 3, 2, 1.5), reframed=True)
        if _painted(its_verdicts) > _painted(verdicts) + _WORTH_REFRAMING:
            cameras, verdicts = freer, its_verdicts
    cameras[~_sure(samples, cameras, verdicts)] = np.nan
    return cameras


def _painted(verdicts: Sequence[Support]) -> float:
    return float(np.mean([verdict.painted for verdict in verdicts]))


def _evidence(sightings: dict[int, Sighting], pitch: Pitch, sigma_px: float, index: int, camera: Array) -> Pulls | None:
    return line_pulls(sightings[index], pitch, sigma_px * PX, camera) if index in sightings else None


def _held(camera: Array, aspect: float, pitch: Pitch, sigma_px: float) -> Pulls:
    """Pulls that keep the pitch about where this camera has it."""
    screen = screen_grid(5, 5, aspect).reshape(-1, 2)
    metres = ground(camera, screen)
    seen = pitch.outside_m(metres) < 10
    return landmark_pulls(metres[seen], screen[seen], sigma_px * PX)


def _best_start(sightings: dict[int, Sighting], pitch: Pitch) -> tuple[int, Array] | None:
    """Return the sample whose camera is surest, with the mount that suits all the good ones."""
    indices = np.array(list(sightings))
    stints = np.array_split(indices, min(len(indices), _MOST_TRIES)) if len(indices) else []
    richest = [max(stint.tolist(), key=lambda index: len(sightings[index].named)) for stint in stints]
    tries = [(index, *found) for index in richest if (found := find_camera(sightings[index], pitch))]
    # One picture can fit a wrong camera by luck. If none is convincing, several must agree.
    top = max((verdict.score for _, _, verdict in tries), default=0)
    good = [(index, camera) for index, camera, verdict in tries if verdict.score > top - 0.3]
    if not good or (top < CONVINCING and len(good) < len(richest) / 3):
        return None
    mount = np.median([camera[MOUNT] for _, camera in good], 0)
    seen = {place: sightings[index] for place, (index, _) in enumerate(good)}
    cameras = np.array([_remounted(camera, mount, sightings[index], pitch) for index, camera in good])
    for sigma_px in (6, 4, 3, 2, 1.5):
        cameras = fit_together(cameras, partial(_evidence, seen, pitch, sigma_px))
    best = max(seen, key=lambda place: support(cameras[place], seen[place], pitch).score)
    return good[best][0], cameras[best]


def _remounted(camera: Array, mount: Array, sighting: Sighting, pitch: Pitch) -> Array:
    held = _held(camera, sighting.aspect, pitch, 10)
    return settle(np.r_[camera[AIM], mount], sighting, pitch, held, (40, 20, 10), mounted=True)


def _corrected(camera: Array, sighting: Sighting, pitch: Pitch) -> tuple[Array, Support]:
    """Take the drift out of a carried camera, or start afresh if it has lost the lines."""
    camera = settle(camera, sighting, pitch, _held(camera, sighting.aspect, pitch, 4), (5, 2.5), mounted=True)
    kept = support(camera, sighting, pitch)
    fresh = find_camera(sighting, pitch, camera[MOUNT]) if kept.score < CONVINCING else None
    return fresh if fresh and fresh[1].score > kept.score + 0.1 else (camera, kept)


def _sure(samples: Sequence[Sample], cameras: Array, verdicts: Sequence[Support]) -> Array:
    """A camera is sure if it is near a confirmed one, with no contradiction in between."""
    times = np.array([sample.time_s for sample in samples])
    sighted = np.array([index for index, sample in enumerate(samples) if sample.sighting])
    wrong = np.array(
        [
            verdict.contradicts or _is_off_scale(samples[i], cameras[i])
            for i, verdict in zip(sighted, verdicts, strict=True)
        ]
    )
    confirmed = np.zeros(len(samples), bool)
    confirmed[sighted] = np.array([verdict.confirms for verdict in verdicts]) & ~wrong
    sure = np.zeros(len(samples), bool)
    for stretch in stretches(np.interp(times, times[sighted], wrong) < 0.5):
        if len(anchors := times[stretch][confirmed[stretch]]):
            nearest = anchors[np.interp(times[stretch], anchors, np.arange(len(anchors))).round().astype(int)]
            sure[stretch] = np.abs(times[stretch] - nearest) < _TRUSTED_FOR_S
    return sure


def _is_off_scale(sample: Sample, camera: Array) -> bool:
    ratios = np.nan_to_num(statures(sample, camera))
    return len(ratios) >= 3 and not _PLAUSIBLE_STATURE[0] < np.median(ratios) < _PLAUSIBLE_STATURE[1]
