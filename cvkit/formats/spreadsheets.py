"""Read a table as a spreadsheet or a program saved it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from cvkit.errors import CvkitError

LARGEST_BYTES = 2 * 10**9
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_HEADER_WITHIN = 20  # lines
_BLANKS = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"]
_ONLY_EMPTY_IS_NULL = {"keep_default_na": False, "na_values": [""]}  # someone may be called NA
_UNIT = re.compile(r"\s*[(\[](m|s|m/s)[)\]]$")


@dataclass
class Sheet:
    """Its index is the row's number as a spreadsheet shows it."""

    name: str
    cells: pd.DataFrame

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def error(self, column: str, is_bad: pd.Series, needs: str) -> None:
        """Raise for the first row that is bad, if any is."""
        if len(bad := self.cells[column][is_bad.to_numpy(bool, na_value=False)]):
            found = "is empty" if pd.isna(bad.iloc[0]) else f"is {str(bad.iloc[0])[:40]!r}"
            raise CvkitError(f"{self.name}, row {bad.index[0]}: {column} {found}, but {needs}.")

    def text(self, column: str) -> pd.Series:
        """A column that is absent is null."""
        if column not in self:
            return pd.Series(None, self.cells.index, "str")
        codes, values = pd.factorize(self.cells[column])
        words = pd.Series(values).astype("str").str.strip().str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
        return pd.Series(
            words.mask(words.str.lower().isin(_BLANKS)).array.take(codes, allow_fill=True), self.cells.index
        )

    def numbers(self, column: str, whole: bool = False, required: bool = False) -> pd.Series:
        if column not in self:
            return pd.Series(np.nan, self.cells.index)
        if pd.api.types.is_numeric_dtype(values := self.cells[column]):
            values = values.astype(float)
        else:
            text = self.text(column) if whole else values.astype("str").str.strip()
            text = text.mask(text.str.lower().isin(_BLANKS))
            values = pd.to_numeric(text.str.replace(",", ".").str.replace("\u2212", "-"), errors="coerce").astype(float)
            self.error(column, values.isna() & text.notna(), "it must be a plain number")
        self.error(column, np.isinf(values) | (values.isna() & required), "it must be a number")
        if whole:
            self.error(
                column,
                (values % 1 > 0) | (values.abs() > 2**53),
                "it must be a whole number, with no separator for thousands",
            )
        return values


def read_sheet(source: Path | pd.DataFrame, needs: Sequence[str], aliases: Mapping[str, str]) -> Sheet:
    """Column names may have any case and spacing, and `aliases` gives other names for them."""
    name = "The table" if isinstance(source, pd.DataFrame) else str(source)

    def named(header: Sequence[object]) -> list[str]:
        words = [re.sub(r"[\s_]+", "_", _UNIT.sub("", str(cell).strip().lower())) for cell in header]
        return [word if aliases.get(word, word) in words else aliases[word] for word in words]

    def score(header: Sequence[object]) -> int:
        return len(set(needs) & set(named(header)))

    try:
        if isinstance(source, pd.DataFrame) or source.suffix.lower() in (".parquet", ".pq"):
            cells = source if isinstance(source, pd.DataFrame) else pd.read_parquet(_checked(source))
            cells = cells.reset_index(drop=not any(cells.index.names))
            header, first_row = list(cells), 1
        elif source.suffix.lower() in _WORKBOOKS:
            cells = pd.read_excel(_checked(source), header=None, dtype=object, engine="calamine", **_ONLY_EMPTY_IS_NULL)
            line = max(range(min(len(cells), _HEADER_WITHIN)), key=lambda line: score(cells.iloc[line]), default=0)
            header, cells, first_row = list(cells.iloc[line]), cells[line + 1 :], line + 2
        else:
            text = str(
                charset_normalizer.from_path(
                    _checked(source), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
                ).best()
                or ""
            )
            file = io.StringIO(text, newline=None)
            lines = enumerate(islice(file, _HEADER_WITHIN))
            readings = [
                (line, mark, next(csv.reader([words], delimiter=mark, skipinitialspace=True)))
                for line, words in lines
                for mark in ",;\t|"
            ]
            line, mark, header = max(readings, key=lambda reading: score(reading[2]))
            first_row = line + 2
            file.seek(0)
            cells = pd.DataFrame()
            if score(header) == len(needs):
                cells = pd.read_csv(
                    file, sep=mark, skiprows=line, header=None, dtype=str, skip_blank_lines=False,
                    skipinitialspace=True, **_ONLY_EMPTY_IS_NULL,
                )[1:]  # fmt: skip
    except pd.errors.ParserError as error:
        raise CvkitError(
            f"{name} has a row that does not fit its header: {str(error).split(': ')[-1].strip()}."
        ) from error
    except (CvkitError, OSError):
        raise
    except Exception as error:  # each reader has its own
        raise CvkitError(
            f"{name} is not a table that can be read: it is damaged, or not CSV, Parquet or a workbook."
        ) from error
    columns = named(header)
    if missing := [column for column in needs if column not in columns]:
        raise CvkitError(f"{name} has no column {', '.join(missing)}: it needs {', '.join(needs)}.")
    if twice := [column for column in needs if columns.count(column) > 1]:
        raise CvkitError(f"{name} has two columns called {twice[0]}.")
    cells = cells.set_axis(columns, axis=1).set_axis(first_row + np.arange(len(cells)))
    cells = cells.loc[:, ~cells.columns.duplicated()]
    return Sheet(name, cells.dropna(how="all", subset=list(needs)))


def _checked(path: Path) -> Path:
    if not path.is_file():
        raise CvkitError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    if not 0 < (size := path.stat().st_size) <= LARGEST_BYTES:
        raise CvkitError(f"{path} is {'over 2 GB, the limit for a table' if size else 'empty'}.")
    return path
