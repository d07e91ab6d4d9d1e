"""One invented match, and the picture that any camera has of it at any moment."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import DISTORTION, POSITION, ROLL, Size, aimed, on_screen, project, to_pixels
from cvkit.pitch import BALL_RADIUS_M, Pitch
from cvkit.render.style import SUBPIXEL_BITS, fixed
from cvkit.schemas import BOX
from tools.studio.figures import Colour, Kit, Person, draw_ball, draw_person, keypoints, skeleton
from tools.studio.game import simulate
from tools.studio.play import BALL, HZ, ROLES, TEAMS, at
from tools.studio.stadium import Stadium

WHITE, BLACK, NAVY, RED = (245, 245, 245), (28, 26, 26), (85, 35, 22), (40, 35, 205)
BLUE, PALE_BLUE, GREEN, YELLOW = (190, 80, 25), (240, 205, 150), (60, 140, 25), (40, 220, 245)
ORANGE, PINK = (25, 125, 250), (190, 100, 245)

# Teams, then their keepers, then the referee. Training draws random kits instead of these.
FIXTURES = {
    "red-white": (Kit(RED, RED, RED), Kit(WHITE, NAVY, WHITE), YELLOW, PINK, BLACK),
    "stripes": (Kit(RED, BLACK, BLACK, WHITE), Kit(BLUE, WHITE, BLUE, BLACK), GREEN, ORANGE, YELLOW),
    "pale": (Kit(WHITE, WHITE, WHITE), Kit(PALE_BLUE, WHITE, PALE_BLUE), ORANGE, YELLOW, BLACK),
    "green": (Kit(GREEN, GREEN, GREEN), Kit(NAVY, NAVY, NAVY), PINK, ORANGE, YELLOW),
}
_SHUTTER_S = 0.008


def _random_colour(rng: np.random.Generator) -> Colour:
    blue, green, red = (rng.beta(0.5, 0.5, 3) if rng.random() < 0.65 else np.full(3, rng.beta(0.2, 0.2))) * 225 + 20
    return int(blue), int(green), int(red)


def _random_kit(rng: np.random.Generator) -> Kit:
    shirt, *others = (_random_colour(rng) for _ in range(3))
    shorts, socks = (shirt if rng.random() < 0.5 else others[0] for _ in range(2))
    return Kit(shirt, shorts, socks, others[1] if rng.random() < 0.25 else None)


class Scene:
    def __init__(
        self,
        seed: int,
        seconds: float,
        kits: str | None = None,
        half_shadow: bool | None = None,
        pitch: Pitch | None = None,
        whole_match: bool = False,
    ) -> None:
        rng = self.rng = np.random.default_rng(seed)
        self.play, self.stadium = simulate(seconds, rng, whole_match), Stadium(rng, pitch or Pitch(), half_shadow)
        self.main_position = rng.uniform((-2, -80, 11), (2, -50, 26))
        self._lens = (rng.normal(0, 0.004), rng.uniform(-0.04, 0.12))
        self._view_m = rng.uniform(36, 50)
        if kits:
            home, away, *plain = FIXTURES[kits]
            home_keeper, away_keeper, referee = (Kit(colour, colour, colour) for colour in plain)
        else:
            home, away, home_keeper, away_keeper, referee = (_random_kit(rng) for _ in range(5))
        first, second = ([1, *rng.choice(np.arange(2, 40), 11, replace=False).tolist()] for _ in range(2))
        numbers = [*first[:11], *second[:11], None, first[11], second[11]]
        worn = [home_keeper, *[home] * 10, away_keeper, *[away] * 10, referee, home, away]
        self.people = [self._person(kit, number) for kit, number in zip(worn, numbers, strict=True)]
        self._tracksuits = [replace(person, kit=Kit(ORANGE, BLACK, BLACK), number=None) for person in self.people]
        # What a tracker must leave out: staff by the bench and behind the far line, and spare balls.
        beside = self.stadium.boards[1] - 0.7
        self._staff = [
            (self._person(Kit(BLACK, BLACK, BLACK), None), np.array([rng.uniform(-18, 18), side * beside]))
            for side in (-1, -1, -1, 1)
        ]
        self._spare_balls = [np.array([x, beside, BALL_RADIUS_M]) for x in rng.uniform(-45, 45, 3)]

    def _person(self, kit: Kit, number: int | None) -> Person:
        tone, fair = self.rng.uniform(0.4, 1.05), self.rng.random() ** 3
        skin = (int(135 * tone), int(160 * tone), int(210 * tone))
        hair = (int(25 + 50 * fair), int(28 + 100 * fair), int(32 + 130 * fair))
        return Person(kit, number, self.rng.uniform(1.7, 1.92), skin, hair, _random_colour(self.rng))

    def renumber(self, below: int) -> None:
        self.people = [
            replace(person, number=person.number and int(self.rng.integers(1, below))) for person in self.people
        ]

    def wide_camera(self, time_s: float, position: Array | None = None) -> Array:
        target = (at(self.play.focus, time_s) * (0.92, 0.6) + (0, 3)).clip((-41, -20), (41, 20))
        view_m = self._view_m * (1 + 0.13 * np.sin(time_s / 3.1) + 0.06 * np.sin(time_s / 1.3))
        camera = aimed(self.main_position if position is None else position, target, view_m)
        camera[[ROLL, DISTORTION]] = self._lens
        return camera

    def close_camera(self, time_s: float, person: int) -> Array:
        place = at(self.play.people, time_s)[person]
        position = np.array([10, -38, 4.0])
        return aimed(position, place + (place - position[:2]) * 0.33, 7.5)  # past him, to aim at his waist

    def draw(self, time_s: float, camera: Array, size: Size) -> tuple[Array, list[dict[str, Any]]]:
        """Return the picture, and a row of the tracking table for everything that is in it."""
        play, aspect = self.play, size[1] / size[0]
        places, velocity, heading, stride, fallen, ball = (
            at(series, time_s)
            for series in (play.people, play.velocity, play.heading, play.stride, play.fallen, play.ball)
        )
        wearer, is_warm_up = play.wearer[int(time_s * HZ)], bool(play.periods) and time_s < play.periods[0][0] - 9
        dressed = self._tracksuits if is_warm_up else self.people
        figures = [
            (
                index,
                person,
                skeleton(
                    places[index],
                    heading[index],
                    np.hypot(*velocity[index]),
                    stride[index],
                    person.height_m,
                    fallen[index],
                ),
            )
            for index, person in enumerate(dressed[each] for each in wearer)
        ]
        figures += [(-1, person, skeleton(place, -place, 0, 0, person.height_m)) for person, place in self._staff]
        figures = [figure for figure in figures if on_screen(project(camera, figure[2]), aspect, 0.01).any()]
        figures = [figure for figure in figures if on_screen(project(camera, figure[2]), aspect, 1).all()]
        image = self.stadium.draw(camera, size)
        self._draw_shadows(image, camera, [joints for _, _, joints in figures])
        for spare in self._spare_balls:
            if on_screen(project(camera, spare[None]), aspect).all():
                draw_ball(image, camera, spare, spare, 1.0)
        things: list[tuple[Array, int, Person | None, Array]] = [(j[:, 0].mean(0), i, p, j) for i, p, j in figures]
        if on_screen(project(camera, ball[None]), aspect).all():
            things.append((ball, BALL, None, ball))
        rows = []
        for place, index, person, joints in sorted(
            things, key=lambda thing: -np.hypot(*(thing[0] - camera[POSITION])[:2])
        ):
            light = 0.2 + 0.8 * float(self.stadium.light(place[0], place[1]))
            if person is None:
                box = draw_ball(image, camera, at(play.ball, max(time_s - _SHUTTER_S, 0)), ball, light)
                row = {"track_id": BALL, "role": "ball", "x": ball[0], "y": ball[1], "z": ball[2]}
            else:
                box, numbered = draw_person(image, camera, joints, person, light)
                team = None if TEAMS[index] < 0 else int(TEAMS[index])
                row = {
                    "track_id": wearer[index],
                    "role": ROLES[index],
                    "team": team,
                    "number": person.number,
                    "shows_number": numbered,
                    "keypoints": to_pixels(project(camera, keypoints(joints)), size) + 0.5,
                    "x": places[index, 0],
                    "y": places[index, 1],
                    "vx": velocity[index, 0],
                    "vy": velocity[index, 1],
                }
            seen = box.clip(0, size * 2)
            if index >= 0 and np.prod(seen[2:] - seen[:2]) > 0.35 * np.prod(box[2:] - box[:2]):
                rows.append(row | dict(zip(BOX, seen.tolist(), strict=True)))
        return cv2.GaussianBlur(image, (3, 3), 0.55), rows

    def _draw_shadows(self, image: Array, camera: Array, skeletons: list[Array]) -> None:
        size, shaded = image.shape[1::-1], image.copy()
        dark = cv2.mean(image[size[1] // 2 :: 8, ::8])[:3]
        for joints in skeletons:
            cast = joints[..., :2] + joints[..., 2:] * self.stadium.sun
            blob = (cast.reshape(-1, 1, 2) + 0.1 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])).reshape(-1, 2)
            outline = cv2.convexHull(fixed(np.nan_to_num(to_pixels(project(camera, blob), size))))
            cv2.fillConvexPoly(shaded, outline, [0.15 * channel for channel in dark], cv2.LINE_AA, SUBPIXEL_BITS)
        cv2.addWeighted(shaded, self.stadium.shadow_strength, image, 1 - self.stadium.shadow_strength, 0, image)
