"""The simulated broadcast, with its tracks cut at every exit and every cut, and a number read now and then."""

import numpy as np
import pandas as pd
import pytest

from cvkit.analysis.identity.people import identify, with_identities
from cvkit.analysis.overview import Overview
from cvkit.analysis.periods import Period
from cvkit.analysis.spells import find_spells
from cvkit.analysis.timing import Timing
from cvkit.formats.bare import read_bare
from cvkit.match import load_observed
from cvkit.pitch import Pitch
from tools.studio.play import SUBSTITUTES


@pytest.fixture(scope="module")
def identified(televised, play):
    """Return a function of the share of each player's tracks that are read. He wears his id plus 1."""
    tracked = read_bare(televised[np.any([televised.time_s.between(*span) for span in play.periods], 0)], Pitch())
    rows = tracked.observed.tracking.query("team.notna()")
    spells = find_spells(Overview(tracked.frames, rows, Pitch()))
    seen = Overview(tracked.frames, rows.assign(track_id=spells.of_row), Pitch())
    periods = [Period(None, seen.at(a), seen.at(b), way) for (a, b), way in zip(play.periods, (1, -1), strict=True)]

    def run(share_read, worn=lambda ids: ids + 1, rosters=None):
        true, numbers = spells.starts.id, np.zeros((len(spells), 100), np.float32)
        read = np.random.default_rng(0).random(len(true)) < share_read(true)
        numbers[read] = -4
        numbers[read, worn(true)[read]] = 6
        looks = {"numbers": list(numbers), "appearance": list(np.full((len(true), 7), np.nan)), "views": 1.0}
        people = identify(seen, pd.DataFrame({"track_id": range(len(true)), **looks}), periods, rosters or {})
        return people.assign(true=true, first=spells.starts.at, last=spells.ends.at, rows=np.bincount(spells.of_row))

    return run


def purity(people):
    return people.groupby(["person", "true"]).rows.sum().groupby("person").max().sum() / people.rows.sum()


def test_a_few_readings_identify_tracks_that_were_not_read(identified):
    people = identified(lambda ids: 0.3)
    numbered = people[people.number.notna()]
    assert numbered.rows.sum() > 1.4 * 0.3 * people.rows.sum()
    assert numbered.rows[numbered.number == numbered.true + 1].sum() > 0.99 * numbered.rows.sum()


def test_with_no_readings_only_sure_joins_are_made(identified):
    people = identified(lambda ids: 0)
    assert people.number.isna().all()
    assert people.person.nunique() < 0.9 * len(people)
    assert purity(people) > 0.99


def test_nobody_is_in_two_places_at_once_even_if_two_are_read_alike(identified):
    people = identified(lambda ids: 0.5, worn=lambda ids: np.where(ids == 3, 3, ids + 1)).sort_values("first")
    assert not (people["first"] <= people.groupby("person")["last"].shift()).any()


def test_a_substitute_whose_number_is_never_read_inherits_nobodys_track(identified):
    people = identified(lambda ids: np.where(np.isin(ids, SUBSTITUTES), 0, 0.6))
    substitutes = people[people.true.isin(SUBSTITUTES)]
    assert len(substitutes) > 5
    assert substitutes.number.isna().all()


def test_a_number_that_is_not_on_the_roster_is_not_believed(identified):
    rosters = {team: set(range(1, 26)) for team in range(2)}
    people = identified(lambda ids: 0.3, worn=lambda ids: np.where(ids == 3, 56, ids + 1), rosters=rosters)
    assert 56 not in set(people.number.dropna())


def test_a_twelfth_man_in_the_picture_is_given_to_neither_team(match):
    info, frames, observed = load_observed(match.folder)
    rows = observed.tracking
    kit = rows[(rows.team == 0) & (rows.frame < 10)]
    crowd = pd.concat([rows, *(kit.assign(track_id=kit.track_id + 500 * n, y=kit.y + n) for n in (1, 2, 3))])
    crowd = crowd.sort_values(["frame", "track_id"], ignore_index=True)
    joined = with_identities(crowd, observed.looks, Timing(frames, crowd, info), {})
    assert joined.groupby(["frame", "team"]).size().max() == 11
    assert (joined.team.isna() & crowd.team.notna()).groupby(crowd.track_id > 500).any().tolist() == [False, True]
