"""What the weightings that learn a factor for each term have in common."""

import math
import re
from numbers import Real
from typing import Any

import numpy as np

from reprkit import InputError, Matrix, Step, Tally, kernel
from reprkit.arrays import Array, Floats, Ids, Ints
from reprkit_plugins.weighting.tallies import tally_columns


class ColumnWeights(Step):
    """Tallies document frequencies. A subclass learns `weights_` from them."""

    preserves = tallies = "presence"

    weights_: Floats
    documents_: int
    df_: Ints

    def tally(self, matrix: Matrix) -> Tally:
        return tally_columns(matrix)

    def transform(self, matrix: Matrix) -> Matrix:
        return matrix.with_data(self.weighted(matrix, self.local_weights(matrix)))

    def local_weights(self, matrix: Matrix) -> Array:
        """What each value becomes before it is multiplied by its column's weight."""
        return matrix.data

    def keep_frequencies(self, tally: Tally) -> None:
        """Keep N and df in the state, so that `explain` can show where a weight comes from."""
        self.documents_, self.df_ = tally.totals["documents"], tally.sums["df"]

    def formula(self) -> str:
        """The product in symbols, for `explain`, with a line to define each factor."""
        return (self.__doc__ or "").partition("\n")[0]

    def explain(self, before: Matrix, after: Matrix) -> tuple[str, dict[str, str]]:
        formula, results, notes = self.formula(), after[0], {}
        symbols = set(re.findall(r"\w+", formula))
        names, locals_ = before.names.take(before.columns), self.local_weights(before)
        for name, column, f, local in zip(names, before.columns, before.data, locals_, strict=True):
            weight, result = self.weights_[column], results[column]
            scaled = result and not math.isclose(local * weight, result)
            divisor = f" / {local * weight / result:.4g}" if scaled else ""
            inputs = {"f": f, "df": self.df_[column] if "df_" in vars(self) else None}
            origin = _equations(inputs, symbols)
            notes[name] = f"{local:.4g} × {weight:.4g}{divisor}" + f", from {origin}" * bool(origin)
        return f"{formula}\n{_equations(self._constants(before), symbols)}".strip(), notes

    def _constants(self, document: Matrix) -> dict[str, Any]:
        """The numbers that are the same for every term of a document."""
        counts = np.abs(document.data[document.data != 0])
        return vars(self) | {
            "N": vars(self).get("documents_"),
            "dl": document.lengths[0],
            "avdl": vars(self).get("mean_length_"),
            "max_f": counts.max(initial=0),
            "mean_f": counts.sum() / max(len(counts), 1),
        }

    def weighted(self, matrix: Matrix, values: Array) -> Floats:
        """A new array: `values`, which line up with the matrix's, times their columns' weights."""
        check_width(len(self.weights_), matrix)
        product = np.empty(len(values))
        _multiply(values, matrix.columns, self.weights_, product)
        return product


def _equations(values: dict[str, Any], symbols: set[str]) -> str:
    known = {name: value for name, value in values.items() if isinstance(value, Real)}
    return ", ".join(f"{name} = {value:.7g}" for name, value in known.items() if name in symbols)


def check_width(learned: int, matrix: Matrix) -> None:
    """Refuse a matrix whose columns are not those that the step learned from."""
    if learned != matrix.width:
        raise InputError(
            f"It learned {learned:,} features, and is given {matrix.width:,}. "
            "The step before it must always give the same ones."
        )


@kernel
def _multiply(values: Array, columns: Ids, weights: Floats, product: Floats) -> None:
    for at in range(len(values)):
        product[at] = values[at] * weights[np.uint64(columns[at])]
