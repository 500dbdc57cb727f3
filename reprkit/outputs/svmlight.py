"""The svmlight format, in which each row starts with a numeric target."""

import io
import logging
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from reprkit.corpus.targets import NO_NUMBER, SEVERAL, classes_of, is_number, label_text
from reprkit.display import shortened
from reprkit.outputs.matrices import Matrices
from reprkit.running import Shard, Spool


def write_svmlight(
    shards: Iterator[Shard], file: BinaryIO, known: Sequence[str] = ()
) -> dict[str, Any]:
    """Columns count from 1. Labels that are all numbers are their own targets.

    Any other target is its class's index in `classes`: those `known` to the model, and then the
    others in alphabetical order.
    """
    from scipy.sparse import csr_matrix
    from sklearn.datasets import dump_svmlight_file

    matrices, kept = Matrices(shards, file), Spool()
    seen: set[str] = set()
    several = False
    for matrix, labels in matrices:
        rows = [[label_text(name) or "" for name in classes_of(label)] for label in labels]
        kept.append(Shard(matrix, rows))
        seen.update(*rows)
        several = several or any(isinstance(label, SEVERAL) for label in labels)
    classes, targets, missing = _targets(seen, known)
    if known and classes and (new := classes[len(known) :]):
        listing = shortened((repr(name[:60]) for name in new), len(new), 5, ", ")
        logging.getLogger("reprkit").warning(
            f"The model does not know these classes: {listing}. They are numbered from "
            f"{len(known)} on, and may have other numbers in another file."
        )
    for shard in filter(lambda shard: len(shard.batch), kept):
        values, lines = csr_matrix(shard.batch.values, dtype=np.float64), io.BytesIO()
        dump_svmlight_file(values.sorted_indices(), [0] * len(shard.batch), lines, zero_based=False)
        for names, line in zip(shard.labels, lines.getvalue().splitlines(), strict=True):
            target = ",".join(sorted((targets[name] for name in names), key=float))
            start = (target if several else target or missing).encode()
            row = start + line.removeprefix(b"0")
            file.write((row if row.strip() else b" 1:0") + b"\n")  # readers skip an empty line
    return matrices.about | ({} if classes is None else {"classes": classes})


def _targets(seen: set[str], known: Sequence[str]) -> tuple[list[str] | None, dict[str, str], str]:
    """The classes unless the labels are numbers, each label's target, and that of no label."""
    numbers = set(filter(is_number, {*seen, *known}))
    are_codes = all(number.isdecimal() for number in numbers)
    gaps = set() if are_codes else {name for name in [*seen, *known] if name.lower() in NO_NUMBER}
    if numbers and numbers | gaps == {*seen, *known}:
        targets = {number: number for number in numbers} | dict.fromkeys(gaps, "nan")
        return None, targets, "-1" if are_codes else "nan"
    places = {name.casefold(): at for at, name in enumerate(known)}
    classes = [*known, *sorted(name for name in seen if name.casefold() not in places)]
    exact = {name: at for at, name in enumerate(classes)}
    targets = {name: str(exact.get(name, places.get(name.casefold()))) for name in seen}
    return classes, targets, "-1"
