"""Put the imputed players into the tracking table."""

import numpy as np
import pandas as pd

from cvkit.analysis.offscreen.imputing import Imputer, impute
from cvkit.analysis.offscreen.lanes import assign_lanes
from cvkit.analysis.spells import find_spells
from cvkit.analysis.timing import Timing
from cvkit.arrays import Array
from cvkit.memory import release_memory
from cvkit.schemas import CAST, conformed


def with_imputed(tracking: pd.DataFrame, timing: Timing, known: Array, imputer: Imputer) -> pd.DataFrame:
    parts = [tracking]
    for period, rows, seen in timing.each_period(tracking):
        spells = find_spells(seen)
        lanes = assign_lanes(seen, spells, np.isin(spells.starts.id, known))
        hidden = impute(seen, spells, lanes, period.attack_x or 1, imputer)
        when = timing.frames[["frame", "time_s"]].iloc[period.first + hidden["at"]]
        pieces = [when, rows[["track_id", *CAST]].iloc[hidden.like], hidden.drop(columns="team")]
        hidden = pd.concat([each.reset_index(drop=True) for each in pieces], axis=1).assign(source="imputed")
        parts.append(conformed(hidden, "tracking"))
    release_memory()
    keys = np.concatenate([part.frame.to_numpy() * 2**32 + part.track_id.to_numpy() for part in parts])
    # This also drops an imputed row where the track has one already, such as a box with no metres.
    order = np.unique(keys, return_index=True)[1]
    # A column at a time, to spare memory.
    columns = {name: pd.concat([part[name] for part in parts]).array.take(order) for name in tracking}
    del parts, keys
    release_memory()
    return pd.DataFrame(columns, copy=False)
