"""Makes valid and unique names of labels, and references of slices."""

import re
from typing import Any

import numpy as np

_RESERVED_NAMES = ("description", "learning_rule")
_LONGEST_NAME = 60


class Names:
    """The names in one network of the document."""

    def __init__(self) -> None:
        self._taken = set(_RESERVED_NAMES)
        self._counts: dict[str, int] = {}

    def take(self, label: Any, kind: str) -> str:
        """The label if it can be a name, else something close to it. Without one, `kind` and a number."""
        stem = re.sub(r"[^\w +*()<>,=-]+", "_", str(label))[:_LONGEST_NAME].strip() if label else ""
        stem = stem.replace("learning_rule", "learning rule")
        name = stem
        while not name or name in self._taken:
            count = self._counts[stem or kind] = self._counts.get(stem or kind, 1 if stem else 0) + 1
            name = f"{stem or kind}_{count}"
        self._taken.add(name)
        return name


def index_text(index: Any) -> str:
    """What follows a reference to select `index`: a slice, or a list of integers or of booleans."""
    if index is None:
        return ""
    if isinstance(index, slice):
        start, stop, step = ("" if part is None else str(int(part)) for part in (index.start, index.stop, index.step))
        return f"[{start}:{stop}{':' if step else ''}{step}]" if start or stop or step else ""
    array = np.asarray(index)
    return f"[{(np.flatnonzero(array) if array.dtype == bool else array.ravel().astype(int)).tolist()}]"
