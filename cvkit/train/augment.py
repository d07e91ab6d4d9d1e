"""Make a clean still look like some other broadcast."""

from collections.abc import Sequence

import cv2
import numpy as np

from cvkit.arrays import Array

_FONT = cv2.FontFace("sans")


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def streak(rng: np.random.Generator, length: int, slope: float) -> Array:
    """Return a motion-blur kernel, `slope` radians from horizontal at the most."""
    kernel = np.zeros((length | 1, length | 1), np.float32)
    angle, half = rng.uniform(-slope, slope), length // 2
    dx, dy = round(half * np.cos(angle)), round(half * np.sin(angle))
    cv2.line(kernel, (half - dx, half - dy), (half + dx, half + dy), 1)
    return kernel / kernel.sum()


def regrade(image: Array, rng: np.random.Generator) -> Array:
    """Change the white balance, saturation, exposure and contrast."""
    saturation = log_uniform(rng, 0.6, 1.6)
    mix = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.035, (3, 3))
    image = cv2.transform(image, np.c_[mix * log_uniform(rng, 0.7, 1.35), np.full(3, rng.uniform(-20, 20))])
    return cv2.LUT(image, (np.linspace(0, 1, 256) ** log_uniform(rng, 0.75, 1.35) * 255).astype(np.uint8))


def shade(image: Array, rng: np.random.Generator) -> Array:
    """Cast the shadow of a stand over part of the picture."""
    height, width = image.shape[:2]
    field = cv2.resize(rng.normal(size=(3, 2)).astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    shadow = np.clip(field * log_uniform(rng, 3, 60), 0, 1)
    darker = cv2.transform(image, np.diag(rng.uniform(0.3, 0.65) * np.array([1.25, 1, 0.85])))
    return cv2.blendLinear(darker, image, shadow, 1 - shadow)


def degrade(image: Array, rng: np.random.Generator, strength: float = 1.0) -> Array:
    """Blur as a pan does, then lose detail as low resolution and compression do."""
    height, width = image.shape[:2]
    if rng.random() < 0.25:
        image = cv2.filter2D(image, -1, streak(rng, int(rng.uniform(3, 3 + 7 * strength)), 0.25))
    if rng.random() < 0.25:
        shrink = 1 / rng.uniform(1.1, 1 + 2 * strength)
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    elif rng.random() < 0.3:
        image = cv2.addWeighted(image, 1.8, cv2.GaussianBlur(image, (0, 0), 1.2), -0.8, 0)
    if rng.random() < 0.6:
        _, packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 92))])
        image = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return cv2.resize(image, (width, height))


def cut_out(image: Array, box: Sequence[float] | Array) -> tuple[Array, Array]:
    """Return a view of a box's pixels, and its top left corner."""
    height, width = image.shape[:2]
    x1, y1 = np.clip(box[:2], 0, (width - 2, height - 2)).astype(int)
    return image[y1 : max(int(box[3]) + 1, y1 + 2), x1 : max(int(box[2]) + 1, x1 + 2)], np.array([x1, y1])


def change_kit(image: Array, box: Array, rng: np.random.Generator) -> None:
    """Recolour the shirt and the shorts, perhaps in stripes or hoops: the stills show few kits."""
    patch, _ = cut_out(image, box)
    rows, columns = np.indices(patch.shape[:2])
    pixels = patch.astype(np.float32)
    grass = np.median(np.r_[pixels[:, 0], pixels[:, -1]], 0)
    body = np.clip(np.abs(pixels - grass).sum(2) / 40 - 0.8, 0, 1)[..., None]
    down = (rows + max(box[1], 0) - box[1]) / (box[3] - box[1])
    colours = rng.choice([15, 50, 130, 220, 245], (3, 3)).astype(np.float32)
    plain = rng.random(3) < 0.35
    colours[plain] = rng.choice([25, 240], (plain.sum(), 1))
    pattern = (columns, rows, rows * 0, rows * 0)[rng.integers(4)] // max(2, len(patch) // 18) % 2
    cloth = colours[np.where(down < 0.48, pattern, 2)]
    light = pixels.mean(2, keepdims=True)
    cloth *= np.clip(light / (np.sum(light * body) / (body.sum() + 1) + 1), 0.6, 1.2)
    body *= ((down > 0.15) & (down < 0.66))[..., None]
    patch[:] = (pixels + body * (cloth - pixels)).clip(0, 255)


def add_caption(image: Array, rng: np.random.Generator, tallest_px: int) -> Array:
    """Lay a score, a channel's logo or a watermark over the picture. Return the mask of what it hides."""
    layer = np.zeros((*image.shape[:2], 4), np.uint8)
    x, y = rng.integers(-10, image.shape[1::-1]).tolist()
    size = int(rng.integers(8, tallest_px))
    paper, ink = ((*rng.choice([0, 60, 180, 255], 3).tolist(), 255) for _ in range(2))
    if (draw := rng.random()) < 0.35:
        cv2.rectangle(layer, (x - 4, y - size), (x + size * int(rng.integers(1, 8)), y + size // 4), paper, -1)
    elif draw < 0.6:
        emblem = (x + size / 3, y - size / 3) + rng.uniform(-1, 1, (7, 2)) * size * (rng.uniform(0.4, 1), 1)
        cv2.fillPoly(layer, [emblem.astype(np.int32)], paper, cv2.LINE_AA)
    text = "".join(map(chr, rng.integers(35, 123, rng.integers(1, 9))))
    glyphs = cv2.putText(
        np.zeros(image.shape[:2], np.uint8), text, (x, y), 255, _FONT, size, int(rng.integers(300, 900))
    )[1]
    layer[glyphs > 100] = ink if rng.random() < 0.4 else 255
    opacity = layer[..., 3] * np.float32(min(1, rng.uniform(0.3, 1.6)) / 255)
    image[:] = cv2.blendLinear(layer[..., :3].copy(), image, opacity, 1 - opacity)
    return opacity > 0.5


def rebroadcast(image: Array, rng: np.random.Generator, strength: float = 1.0) -> Array:
    if rng.random() < 0.15:
        image = shade(image, rng)
    return degrade(regrade(image, rng), rng, strength)
