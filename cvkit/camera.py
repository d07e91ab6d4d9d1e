"""A broadcast camera and the lie of the pitch, as fifteen numbers, and the geometry that follows.

A *camera* is an array (..., 15), indexed by the names below. It works in *screen* coordinates:
picture widths from the picture's centre, x right and y down, so that nothing depends on the
resolution. Cameras broadcast against points (..., n, 2 or 3). What is behind the camera,
or above the horizon, is NaN.
"""

import numpy as np

from cvkit.arrays import Array
from cvkit.pitch import PERSON_M, Pitch

# Radians: pan to the right of +y, tilt down from level, roll. ZOOM is the log of the focal length
# in picture widths. DISTORTION is k of the division model: undistorted = d / (1 + k |d|^2), with d on
# screen: a zoom lens bends the edge of its picture about as much at any focal length that football uses.
PAN, TILT, ROLL, ZOOM, X, Y, Z, DISTORTION = range(8)
# No pitch is the flat one of the rule book. It falls by CROWN metres from its middle to the touchlines,
# to drain, and its goal lines and touchlines lie END and SIDE metres further out than they should.
CROWN, END, SIDE = range(8, 11)
# A picture that was cropped, squeezed or filmed off a screen has its lens's axis off centre, its
# height stretched and its verticals leaning. These are 0 for any other.
CENTRE_X, CENTRE_Y, STRETCH, SHEAR = range(11, 15)
PARAMETERS = 15
AIM = slice(0, 4)  # what changes from frame to frame
MOUNT = slice(4, PARAMETERS)  # what stays the same through a shot
POSITION = slice(4, 7)

PX = 1 / 1280  # a pixel of a 720p picture, in screen units

# The circle and the boxes have their true sizes, so the pitch gives only between them.
_GIVES_FROM_M, _GIVES_OVER_M = np.array([9.2, 20.2]), np.array([21, 13.8])
_TOUCHLINE_M = 34
_MARKINGS_WEIGHT = 10  # times the bare grass, in a homography

Size = tuple[int, int]  # width, height


def to_screen(pixels: Array, size: Size) -> Array:
    return (pixels - (np.array(size) - 1) / 2) / size[0]


def to_pixels(screen: Array, size: Size) -> Array:
    return screen * size[0] + (np.array(size) - 1) / 2


def screen_grid(columns: int, rows: int, aspect: float) -> Array:
    """Return the centres (rows, columns, 2) of the cells of a picture whose height is `aspect` widths."""
    x, y = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.dstack([x - 0.5, (y - 0.5) * aspect])


def on_screen(screen: Array, aspect: float, margin: float = 0.0) -> Array:
    return (np.abs(screen[..., 0]) < 0.5 + margin) & (np.abs(screen[..., 1]) < aspect / 2 + margin)


def rotation(camera: Array) -> Array:
    """Return (..., 3, 3), whose rows are the camera's right, down and forward axes."""
    cos, sin = np.cos(camera[..., :3]), np.sin(camera[..., :3])
    cp, ct, cr, sp, st, sr = (
        cos[..., PAN],
        cos[..., TILT],
        cos[..., ROLL],
        sin[..., PAN],
        sin[..., TILT],
        sin[..., ROLL],
    )
    axes = [
        *(cr * cp - sr * st * sp, -cr * sp - sr * st * cp, -sr * ct),
        *(-sr * cp - cr * st * sp, sr * sp - cr * st * cp, -cr * ct),
        *(ct * sp, ct * cp, -st),
    ]
    return np.stack(axes, -1).reshape(*camera.shape[:-1], 3, 3)


def look(camera: Array, directions: Array) -> Array:
    """Return where on screen each direction in the world (..., n, 3) appears."""
    local = directions @ rotation(camera).swapaxes(-1, -2)
    depth = np.where(local[..., 2] > 1e-6, local[..., 2], np.nan)
    x, y = local[..., 0] / depth, local[..., 1] / depth
    focal = np.exp(camera[..., None, ZOOM])
    root = np.sqrt(np.maximum(1 - 4 * camera[..., None, DISTORTION] * focal**2 * (x * x + y * y), 0))
    scale = 2 * focal / (1 + root)
    across = (x + y * camera[..., None, SHEAR]) * scale + camera[..., None, CENTRE_X]
    return np.stack([across, y * scale * (1 + camera[..., None, STRETCH]) + camera[..., None, CENTRE_Y]], -1)


def rays(camera: Array, screen: Array) -> Array:
    """Return the direction in the world (..., n, 3) of each point on screen."""
    y = (screen[..., 1] - camera[..., None, CENTRE_Y]) / (1 + camera[..., None, STRETCH])
    x = screen[..., 0] - camera[..., None, CENTRE_X] - y * camera[..., None, SHEAR]
    depth = np.exp(camera[..., None, ZOOM]) * (1 + camera[..., None, DISTORTION] * (x * x + y * y))
    return np.stack([x, y, depth], -1) @ rotation(camera)


def lifted(points: Array, height_m: float = 0.0) -> Array:
    return np.concatenate([points, np.full_like(points[..., :1], height_m, float)], -1)


def project(camera: Array, points: Array) -> Array:
    """Metres -> screen. Points without a third coordinate are on the grass."""
    flat = points[..., :2] + _offset(camera, points[..., :2])
    height = (points[..., 2:] if points.shape[-1] == 3 else 0) - _fall(camera, flat)
    return look(camera, np.concatenate([flat, height], -1) - camera[..., None, POSITION])


def ground(camera: Array, screen: Array, height_m: float = 0.0) -> Array:
    """Screen -> metres, for points that are `height_m` above the grass."""
    ray = rays(camera, screen)
    reach = ray[..., :2] / np.where(ray[..., 2:] < -1e-6, -ray[..., 2:], np.nan)  # for each metre down
    level = camera[..., None, X:Z] + reach * (camera[..., None, None, Z] - height_m)
    points = level
    for _ in range(3):
        points = level + reach * _fall(camera, points)
    return points - _offset(camera, points - _offset(camera, points))


def _offset(camera: Array, points: Array) -> Array:
    outward = np.minimum(np.maximum((np.abs(points) - _GIVES_FROM_M) / _GIVES_OVER_M, 0), 1)
    return camera[..., None, END : SIDE + 1] * np.copysign(outward, points)


def _fall(camera: Array, points: Array) -> Array:
    return camera[..., None, None, CROWN] * np.minimum((points[..., 1:] / _TOUCHLINE_M) ** 2, 1.3)


def stature(camera: Array, points: Array) -> Array:
    """Return the height on screen of a person who stands at each point."""
    return project(camera, points)[..., 1] - project(camera, lifted(points, PERSON_M))[..., 1]


def aimed(position: Array, target: Array, view_m: Array | float) -> Array:
    """Return a level camera at `position` that shows `view_m` across the picture at `target`."""
    offset = lifted(target) - position
    camera = np.zeros((*offset.shape[:-1], PARAMETERS))
    camera[..., PAN] = np.arctan2(offset[..., 0], offset[..., 1])
    camera[..., TILT] = np.arctan2(-offset[..., 2], np.hypot(offset[..., 0], offset[..., 1]))
    camera[..., ZOOM] = np.log(np.linalg.norm(offset, axis=-1) / view_m)
    camera[..., POSITION] = position
    return camera


def homographies(cameras: Array, size: Size, pitch: Pitch) -> Array:
    """Return the metres -> pixels matrices (n, 3, 3) that best fit the pitch that each camera shows.

    A homography has no lens and no crown, so it misses by a few pixels. A miss across a marking counts
    for more than one on bare grass, because that is where it shows.
    """
    aspect, (lines, tangents, _) = size[1] / size[0], (column[::6] for column in pitch.paint)
    grid = screen_grid(10, 10, aspect).reshape(-1, 2)
    grass, paint = ground(cameras, grid), project(cameras, lines)
    along = project(cameras, lines + 0.01 * tangents) - paint
    across = along[..., ::-1] * (1, -1) / np.linalg.norm(along, axis=2, keepdims=True)
    # Ground beyond the pitch has just enough weight to settle a view that shows little of it.
    on_grass, on_paint = np.where(pitch.outside_m(grass) < 1, 1, 1e-4), on_screen(paint, aspect)
    grass_shares = on_grass / on_grass.sum(1, keepdims=True)
    paint_shares = _MARKINGS_WEIGHT * on_paint / (on_paint.sum(1, keepdims=True) + 10)

    def equations(metres: Array, screen: Array, direction: Array, shares: Array) -> Array:
        # Dividing by the distance turns the linear fit's error into pixels.
        weights = np.sqrt(shares) / np.linalg.norm(metres - cameras[:, None, X:Z], axis=2)
        factors = np.concatenate([direction, -np.sum(direction * screen, -1, keepdims=True)], -1)
        rows = np.nan_to_num(factors[..., None] * (lifted(metres, 1) * weights[..., None])[..., None, :])
        rows = rows.reshape(*weights.shape, 9)
        return rows.swapaxes(1, 2) @ rows

    normal = equations(lines, paint, across, paint_shares)
    for axis in np.eye(2):
        normal += equations(grass, grid, np.tile(axis, (len(grid), 1)), grass_shares)
    solved = np.linalg.solve(normal[:, :8, :8] + 1e-16 * np.eye(8), -normal[:, :8, 8:])[..., 0]
    to_pixel = np.array([[size[0], 0, (size[0] - 1) / 2], [0, size[0], (size[1] - 1) / 2], [0, 0, 1]])
    return to_pixel @ np.c_[solved, np.ones(len(cameras))].reshape(-1, 3, 3)
