"""Finding the column that plays a role: by a parameter, else by a conventional name.

Levels of the index count as columns. One with no name goes by the name that
``reset_index`` would give it: ``"index"``, or ``"level_0"`` and so on.
"""

import functools
import re
import unicodedata
from collections.abc import Collection, Hashable
from typing import Any

import pandas as pd


@functools.lru_cache(maxsize=4096)
def words(label: Hashable) -> str:
    """Reduce a label to lower-case words: ``" Wind_Dír10"`` to ``"wind dir 10"``."""
    text = unicodedata.normalize("NFKD", str(label))
    text = "".join(c for c in text if not unicodedata.combining(c))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold()))


def index_labels(frame: pd.DataFrame) -> list[Hashable]:
    """Return a label for each level of the index."""
    names = frame.index.names
    blank = ["index"] if len(names) == 1 else [f"level_{i}" for i in range(len(names))]
    return [blank[i] if name is None else name for i, name in enumerate(names)]


def as_labels(choice: Any) -> list[Hashable]:
    """Read a parameter that names no column, one, or a list of them."""
    if choice is None:
        return []
    return list(choice) if isinstance(choice, list | tuple) else [choice]


def as_parameter(labels: list[Hashable]) -> Any:
    """Invert `as_labels`."""
    return labels if len(labels) > 1 else next(iter(labels), None)


def get_column(frame: pd.DataFrame, label: Hashable, parameter: str) -> pd.Series:
    """Return a column or a level of the index, or blame ``parameter``."""
    if label in frame.columns:
        column = frame[label]
        if column.ndim > 1:
            raise ValueError(f"Several columns are called {label!r}. Rename them.")
        return column
    if label in (levels := index_labels(frame)):
        values = frame.index.get_level_values(levels.index(label))
        return pd.Series(values, name=label, copy=False)
    raise ValueError(
        f"{parameter} names {label!r}, which is absent. {list_columns(frame)}"
    )


def recognise(
    frame: pd.DataFrame, names: Collection[str], parameter: str
) -> Hashable | None:
    """Return the one label whose `words` are among ``names``, or None."""
    # trackintel numbers rows in an index called "id", so columns come first.
    for labels in frame.columns.tolist(), frame.index.names:
        found = [label for label in dict.fromkeys(labels) if words(label) in names]
        if len(found) > 1:
            raise ambiguous(found, parameter)
        if found:
            return found[0]
    return None


def ambiguous(labels: list[Hashable], parameter: str) -> ValueError:
    """Return the error for several columns that fit one role."""
    return ValueError(f"Any of the columns {labels} could be meant. Set {parameter}.")


def list_columns(frame: pd.DataFrame) -> str:
    """Return a sentence for an error about a column that was not found."""
    return f"The columns are {frame.columns[:20].tolist()}."
