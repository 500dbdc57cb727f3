import numpy as np

from reprkit import Matrix, Step, hookimpl


class Binary(Step):
    """1 where a term occurs, else 0."""

    preserves = "values"

    def transform(self, matrix: Matrix) -> Matrix:
        return matrix.with_data((matrix.data > 0).astype(np.int64))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"binary": Binary}
