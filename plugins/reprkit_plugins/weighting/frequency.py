from reprkit import Matrix, Step, hookimpl
from reprkit_plugins.weighting.term_frequency import term_frequencies


class Frequency(Step):
    """Each count over its document's number of tokens, unknown ones included."""

    preserves = "values"

    def transform(self, matrix: Matrix) -> Matrix:
        return matrix.with_data(term_frequencies(matrix, "relative"))

    def explain(self, before: Matrix, after: Matrix) -> tuple[str, dict[str, str]]:
        rows = zip(before.names.take(before.columns), before.data, strict=True)
        return "f / dl", {name: f"{f:.7g} / {before.lengths[0]}" for name, f in rows}


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"frequency": Frequency}
