"""The array type of our signatures, and the few array idioms that several layers share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Rows:
    """A dataclass whose fields all have a row for each item."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*((each[0] if isinstance(each[0], Rows) else np).concatenate(each) for each in columns))


def stretches(mask: Array) -> list[slice]:
    """Return a slice for each unbroken stretch of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def spread(count: int, most: int) -> Array:
    """Return at most `most` indices, evenly spread over `count` items."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def bridged(mask: Array, time_s: Array, longest_s: float) -> Array:
    """Return the mask with the short gaps between its stretches filled."""
    filled = mask.copy()
    for gap in stretches(~mask):
        if gap.start and gap.stop < len(mask) and time_s[gap.stop] - time_s[gap.start] <= longest_s:
            filled[gap] = True
    return filled


def group_means(groups: Array, values: Array, count: int) -> Array:
    """Return the mean (count, k) of each group's rows of `values`; NaN for a group with none."""
    sizes = np.bincount(groups, minlength=count)
    return (
        np.column_stack([np.bincount(groups, column, count) for column in values.T])
        / np.where(sizes, sizes, np.nan)[:, None]
    )


def norms(vectors: Array) -> Array:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def pairs_within(ends: Array, starts: Array, reach: float | Array) -> tuple[Array, Array]:
    """Return the indices of every end and start such that the start comes after the end, by `reach` at the most."""
    order = np.argsort(starts, kind="stable")
    low, high = (np.searchsorted(starts[order], ends + each, "right") for each in (0, reach))
    counts = np.maximum(high - low, 0)
    return np.arange(len(ends)).repeat(counts), order[ranks(counts) + low.repeat(counts)]


def ranks(counts: Array) -> Array:
    """Count from 0 within each of several runs: (2, 3) -> (0, 1, 0, 1, 2)."""
    return np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)


def as_cells(rows: Iterable[Array]) -> Array:
    """Return a column for a table, each of whose cells is one of these arrays."""
    return np.fromiter(rows, object)
