"""Draw a running footballer, and the ball."""

from dataclasses import dataclass

import cv2
import numpy as np

from cvkit.arrays import Array
from cvkit.camera import POSITION, Size, project, to_pixels
from cvkit.pitch import BALL_RADIUS_M

Colour = tuple[int, int, int]  # BGR

_HIP, _KNEE, _ANKLE, _TOE, _SHOULDER, _ELBOW, _WRIST, _HEAD = range(8)


@dataclass(frozen=True)
class Kit:
    shirt: Colour
    shorts: Colour
    socks: Colour
    stripes: Colour | None = None


@dataclass(frozen=True)
class Person:
    kit: Kit
    number: int | None
    height_m: float
    skin: Colour
    hair: Colour
    boots: Colour


def skeleton(place: Array, heading: Array, speed: float, stride: float, height_m: float, fallen: float = 0) -> Array:
    """Return the joints in metres, (left and right, 8, 3). At a `fallen` of 1 he lies on his front."""
    effort = min(speed / 6, 1) ** 0.6
    swing = stride + np.array([0, np.pi])
    thigh = 0.1 + effort * (0.15 + 0.7 * np.sin(swing))
    shin = thigh - 0.15 - effort * (0.75 + 0.7 * np.cos(swing + 0.5))
    arm = -0.8 * effort * np.sin(swing)

    def limb(length: float, angle: Array, outward: float) -> Array:
        return np.c_[length * np.sin(angle), (outward, -outward), -length * np.cos(angle)]

    joints = np.zeros((2, 8, 3))  # forward, leftward, up
    joints[:, _HIP, 1] = (0.09, -0.09)
    joints[:, _KNEE] = joints[:, _HIP] + limb(0.45, thigh, 0.03)
    joints[:, _ANKLE] = joints[:, _KNEE] + limb(0.44, shin, 0.01)
    joints[:, _TOE] = joints[:, _ANKLE] + limb(0.16, shin + 1.4, 0.02)
    joints[:, _SHOULDER] = joints[:, _HIP] + limb(0.52, np.full(2, np.pi - 0.3 * effort), 0.1)
    joints[:, _ELBOW] = joints[:, _SHOULDER] + limb(0.29, arm, 0.07)
    joints[:, _WRIST] = joints[:, _ELBOW] + limb(0.28, arm + 0.3 + 1.2 * effort, -0.01)
    joints[:, _HEAD] = joints[:, _SHOULDER].mean(0) + np.array([0.04, 0, 0.2])
    cos, sin = np.cos(1.45 * fallen), np.sin(1.45 * fallen)
    joints = joints @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])
    joints[..., 2] += 0.04 - joints[..., 2].min()
    cos, sin = heading / (np.linalg.norm(heading) + 1e-9)
    return joints * (height_m / 1.77) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + (*place, 0)


def keypoints(joints: Array) -> Array:
    """Return COCO's keypoints (17, 3) of a skeleton."""
    head, (left, right) = joints[0, _HEAD], joints[:, _SHOULDER]
    across, up = left - right, head - (left + right) / 2
    forward = np.cross(across, up) / np.linalg.norm(up)
    face = head + np.array([(0.28, 0), (0.22, 0.09), (0.22, -0.09), (0, 0.2), (0, -0.2)]) @ (forward, across) - 0.2 * up
    return np.r_[face, joints[:, [_SHOULDER, _ELBOW, _WRIST, _HIP, _KNEE, _ANKLE]].swapaxes(0, 1).reshape(-1, 3)]


class _Sprite:
    """A small supersampled canvas around some pixels."""

    def __init__(self, pixels: Array, px_per_m: float) -> None:
        self.zoom = 3 if px_per_m < 70 else 1
        self.corner = np.floor(pixels.min(0) - 0.2 * px_per_m - 1).astype(int)
        self.size = np.ceil(pixels.max(0) + 0.2 * px_per_m + 2).astype(int) - self.corner
        self.canvas = np.zeros((*self.size[::-1] * self.zoom, 4), np.uint8)
        self.per_m = px_per_m * self.zoom

    def local(self, pixels: Array) -> Array:
        return ((pixels - self.corner + 0.5) * self.zoom).astype(np.int32)

    def stroke(self, start: Array, end: Array, width_m: float, colour: Colour, light: float = 1.0) -> None:
        a, b = self.local(start).tolist(), self.local(end).tolist()
        for share, tone in ((1, 0.8), (0.6, 1)):  # darker at the edges, so that it looks round
            paint = (*(channel * light * tone for channel in colour), 255)
            cv2.line(self.canvas, a, b, paint, max(1, round(width_m * self.per_m * share)))

    def paste(self, image: Array, light: float) -> Array:
        """Lay the sprite on the picture. Return its box, which may reach beyond the picture."""
        x, y, width, height = np.array(cv2.boundingRect(self.canvas[..., 3].copy())) / self.zoom
        low = np.maximum(self.corner, 0)
        high = np.maximum(np.minimum(self.corner + self.size, image.shape[1::-1]), low)
        (x1, y1), (x2, y2) = low - self.corner, high - self.corner
        layer = cv2.resize(self.canvas, self.size.tolist(), interpolation=cv2.INTER_AREA)[y1:y2, x1:x2]
        under = image[low[1] : high[1], low[0] : high[0]]
        under[:] = (under * (1 - layer[..., 3:] / 255) + layer[..., :3] * light).clip(0, 255)
        return np.array([x, y, x + width, y + height]) + np.tile(self.corner, 2)


def _px_per_m(camera: Array, point: Array, size: Size) -> float:
    ray = point - camera[POSITION]
    sideways = np.array([ray[1], -ray[0], 0]) / np.hypot(*ray[:2])
    return float(np.linalg.norm(np.diff(project(camera, np.array([point, point + sideways])), axis=0)) * size[0])


def draw_person(image: Array, camera: Array, joints: Array, person: Person, light: float) -> tuple[Array, bool]:
    """Return his box, and whether his number shows."""
    size, kit = image.shape[1::-1], person.kit
    pixels = to_pixels(project(camera, joints), size)
    sprite = _Sprite(pixels.reshape(-1, 2), _px_per_m(camera, joints[0, _HIP], size))
    far, near = pixels[np.argsort(-np.linalg.norm(joints[:, _SHOULDER] - camera[POSITION], axis=1))]

    def draw_arm(side: Array, tone: float) -> None:
        sprite.stroke(side[_ELBOW], side[_WRIST], 0.08, person.skin, tone)
        sprite.stroke(side[_SHOULDER], side[_ELBOW], 0.09, person.skin, tone)
        sprite.stroke(side[_SHOULDER], 0.4 * side[_SHOULDER] + 0.6 * side[_ELBOW], 0.125, kit.shirt, tone)

    draw_arm(far, 0.85)
    for side, tone in ((far, 0.85), (near, 1.0)):
        sprite.stroke(side[_HIP], side[_KNEE], 0.14, person.skin, tone)
        sprite.stroke(0.8 * side[_KNEE] + 0.2 * side[_ANKLE], side[_ANKLE], 0.11, kit.socks, tone)
        sprite.stroke(side[_ANKLE], side[_TOE], 0.08, person.boots, tone)
        sprite.stroke(side[_HIP], 0.45 * side[_HIP] + 0.55 * side[_KNEE], 0.2, kit.shorts, tone)
    neck, waist = pixels[:, _SHOULDER].mean(0), pixels[:, _HIP].mean(0)
    for band, part in enumerate(np.linspace(0, 1, 5)):
        line = far + part * (near - far)
        top, bottom = (np.array(weights) @ (line[_SHOULDER], line[_HIP]) for weights in ((0.88, 0.12), (0.22, 0.78)))
        top += 0.25 * (neck - line[_SHOULDER])
        sprite.stroke(top, bottom, 0.21, kit.stripes if kit.stripes and band % 2 else kit.shirt)
    numbered = _draw_number(sprite, pixels, person, 0.6 * neck + 0.4 * waist)
    draw_arm(near, 1.0)
    head = near[_HEAD]
    sprite.stroke(head + 0.1 * (head - neck), head, 0.2, person.hair)
    sprite.stroke(head + 0.2 * (neck - head), head + 0.45 * (neck - head), 0.15, person.skin)
    return sprite.paste(image, light), numbered


def _draw_number(sprite: _Sprite, pixels: Array, person: Person, middle: Array) -> bool:
    left, right = pixels[:, _SHOULDER]
    width = (right[0] - left[0]) * sprite.zoom  # positive when his back is to the camera
    if person.number is None or width < 0.15 * sprite.per_m:
        return False
    glyphs = np.zeros((48, 64), np.uint8)
    text = str(person.number)
    cv2.putText(glyphs, text, (32 - 13 * len(text), 40), cv2.FONT_HERSHEY_DUPLEX, 1.4, 255, 3)
    scale = np.array([0.95 * width / 64, 0.44 * sprite.per_m / 48])  # 27 cm tall, where the rule is 25 to 35
    placing = np.c_[np.diag(scale), sprite.local(middle) - scale * (32, 24)]
    inked = cv2.warpAffine(glyphs, placing, sprite.canvas.shape[1::-1]) > 110
    sprite.canvas[inked, :3] = 25 if np.mean(person.kit.shirt) > 140 else 240
    return True


def draw_ball(image: Array, camera: Array, before: Array, now: Array, light: float) -> Array:
    """Return its box. It is smeared from `before` to `now`, as a shutter does."""
    size = image.shape[1::-1]
    pixels = to_pixels(project(camera, np.array([before, now])), size)
    sprite = _Sprite(pixels, _px_per_m(camera, now, size))
    sprite.stroke(pixels[0], pixels[1], 2 * BALL_RADIUS_M, (255, 255, 255))
    panel = pixels[1] + 0.05 * sprite.per_m / sprite.zoom * np.array([np.sin(9 * now[0]), np.cos(9 * now[1])])
    sprite.stroke(panel, panel, 0.05, (130, 90, 70))
    return sprite.paste(image, light)
