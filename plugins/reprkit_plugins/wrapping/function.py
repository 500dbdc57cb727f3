import threading
from typing import Any, ClassVar

from reprkit import ConfigError, Matrix, Step, Texts, hookimpl

_LOCK = threading.RLock()  # a user's model is seldom safe in threads, and often has its own


class Function(Step):
    """A Python function from a list of texts to a matrix, such as a model's `encode`.

    In Python, give the function itself in place of a step. It cannot be saved.
    """

    runs_foreign_code: ClassVar[bool] = True

    function: Any
    """It must give each text the row that it would get alone."""

    def check(self) -> None:
        if not callable(self.function):
            raise ConfigError("function must be a Python function. From YAML, write a plugin.")

    def transform(self, texts: Texts) -> Matrix:
        with _LOCK:
            return Matrix.of(self.function(list(texts)))


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"function": Function}
