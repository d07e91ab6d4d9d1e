"""Put the user's own events in the place of ours."""

import numpy as np
import pandas as pd

from cvkit.schemas import KICKS

SAME_MOMENT_S = 1.0


def with_supplied(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Drop ours of each type that they list, from their first event to their last. Their goals are all the goals."""
    if theirs.empty:
        return ours
    is_covered = ours.type.isin(theirs.type) & (
        ours.time_s.between(theirs.time_s.min() - 5, theirs.time_s.max() + 5) | (ours.type == "goal")
    )
    return with_added(ours[~is_covered], theirs)


def with_added(events: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """An added event replaces one of its own type at that moment. All kicks count as one type."""

    def kinds(table: pd.DataFrame) -> pd.Series:
        return table.type.mask(table.type.isin([*KICKS, "loss"]), "kick")

    is_replaced = np.zeros(len(events), bool)
    for kind, own in added.groupby(kinds(added)):
        times = np.sort(own.time_s)
        low, high = (np.searchsorted(times, events.time_s + reach) for reach in (-SAME_MOMENT_S, SAME_MOMENT_S))
        is_replaced |= (high > low) & (kinds(events) == kind) & (events.source == "detected")
    return pd.concat([events[~is_replaced], added], ignore_index=True)
