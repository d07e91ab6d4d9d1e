"""Read fixups.toml, in which the user corrects a run."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError

from cvkit.errors import CvkitError
from cvkit.options import parse_time
from cvkit.schemas import EVENT_TYPES

FIXUPS = "fixups.toml"
TEMPLATE = """\
# Corrections to this run. Take the # off those that you need, and then run `cvkit analyse` on this folder.
# Tracks are the ids in tracks.png. Times are the video's: 754.2, or "12:34".

# teams = ["Lyon", "PSG"]  # the names of teams 0 and 1

# [[split]]  # from this time on, the track is someone else
# track = 57
# at = "12:34"
# new = 9001

# [[merge]]  # these are one person
# tracks = [12, 9001]

# [[rename]]
# track = 12
# name = "Ada Hegerberg"
# number = 14

# [[add]]
# type = "goal"
# at = "31:05"
# team = 0

# [[delete]]
# type = "corner"
# at = "40:12"
"""

Time = Annotated[float, BeforeValidator(lambda time: parse_time(str(time), "at"))]
Track = Annotated[int, Field(ge=0, lt=2**31)]
Team = Literal[0, 1]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Split(_Entry):
    track: Track
    at: Time
    new: Track | None = None


class Merge(_Entry):
    tracks: list[Track] = Field(min_length=2)


class Rename(_Entry):
    track: Track
    name: str | None = None
    number: int | None = Field(None, ge=0, le=99)
    team: Team | None = None
    role: Literal["player", "goalkeeper", "referee"] | None = None


class Delete(_Entry):
    type: Literal[EVENT_TYPES]  # type: ignore[valid-type]
    at: Time


class Add(Delete):
    team: Team | None = None
    track: Track | None = None
    receiver: Track | None = None
    x: float | None = None
    y: float | None = None
    end_x: float | None = None
    end_y: float | None = None
    outcome: str | None = None


class FixUps(_Entry):
    teams: tuple[str, str] | None = None
    split: list[Split] = []
    merge: list[Merge] = []
    rename: list[Rename] = []
    add: list[Add] = []
    delete: list[Delete] = []
    _file: Path = PrivateAttr()

    @property
    def file(self) -> Path:
        return self._file

    @property
    def names_tracks(self) -> bool:
        return bool(self.split or self.merge or self.rename) or any(
            {each.track, each.receiver} != {None} for each in self.add
        )

    def error(self, cause: str) -> CvkitError:
        return CvkitError(f"{self.file}: {cause}.")

    def refuse_other_tracks(self) -> None:
        if self.names_tracks:
            raise self.error("its track ids are those of other footage, options or models. Move it, or use -o")

    def named(self, teams: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Return the teams' records under their right names. `given_name` keeps what they were called before."""
        given = [team.get("given_name", team["name"]) for team in teams]
        return [
            team | {"name": name or before, "given_name": before}
            for team, name, before in zip(teams, self.teams or given, given, strict=True)
        ]


def read_fixups(folder: Path) -> FixUps:
    file = folder / FIXUPS
    try:
        fixups = FixUps.model_validate(tomllib.loads(file.read_text("utf-8-sig") if file.exists() else ""))
    except ValidationError as error:
        fault = error.errors()[0]
        where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        raise CvkitError(f"{file}, {where}: {fault['msg']}.") from error
    except (ValueError, CvkitError) as error:
        raise CvkitError(
            f"{file}: {'save it as UTF-8' if isinstance(error, UnicodeError) else str(error).rstrip('.')}."
        ) from error
    fixups._file = file
    return fixups
