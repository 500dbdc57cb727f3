"""Every type that a parameter may have, from YAML to a saved model and back."""

import json
import math
from pathlib import Path
from typing import Any, Literal

import pytest

import reprkit
from reprkit import Step, Texts
from reprkit.config.schema import config_schema


@pytest.fixture
def offer(own_registry):
    """Registers a step `one`, whose field `x` has a type."""

    def transform(self, texts: Texts) -> Texts:
        return texts

    def register(annotation, **default):
        body = {"__annotations__": {"x": annotation}, "transform": transform, **default}
        reprkit.register(type("One", (Step,), body))

    return register


@pytest.mark.parametrize(
    ("annotation", "written", "value"),
    [
        (tuple, "[1, 3]", (1, 3)),
        (tuple[int, str], "[1, 3]", (1, "3")),
        (Literal["l2", None], "null", None),
        (Literal["auto", True], "true", True),
        (Literal["auto", 2], "2", 2),
        (dict[int, float], "{1: 2}", {1: 2.0}),
        (dict[Path, bool], "{a.txt: no}", {Path("a.txt"): False}),
        (list, "[no, on, =, nan, '1', 'true']", ["no", "on", "=", "nan", "1", "true"]),
        (Any, "{a: [1e-3, 2, true, null]}", {"a": [0.001, 2, True, None]}),
        (int | str, "'007'", "007"),
        (int | str, "007", 7),
    ],
)
def test_a_value_is_read_by_its_type_and_saved(offer, annotation, written, value):
    offer(annotation)
    Path("c.yaml").write_text(f"steps:\n  - one:\n      x: {written}")
    pipe = reprkit.Pipeline("c.yaml")
    pipe.save("m")
    assert repr(pipe.steps[0].x) == repr(reprkit.load("m").steps[0].x) == repr(value)


def test_the_schema_is_json_although_a_default_is_not(offer):
    offer(float, x=math.inf)
    assert "Infinity" not in json.dumps(config_schema())
