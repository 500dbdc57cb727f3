import json

import jsonschema
import pytest
import yaml

from reprkit import ConfigError, Pipeline, registry
from reprkit.config import bundled_configs
from reprkit.config.schema import config_schema
from reprkit.steps import parameters_of


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(json.dumps(config_schema(), allow_nan=False))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_bundled_configs_are_valid(validator):
    configs = [yaml.safe_load(path.read_text("utf-8")) for path in bundled_configs().values()]
    for config in configs:
        if "steps" in config:
            validator.validate(config)


def test_the_defaults_of_every_step_are_valid(validator):
    for name, step in registry().steps.items():
        given = {
            n: "$x" if p.required else p.write(p.default) for n, p in parameters_of(step).items()
        }
        validator.validate({"steps": [{name: given}]})


@pytest.mark.parametrize(
    "step",
    [
        "tfdif",
        "replace",
        {"replace": {"by": "x"}},
        {"tfidf": {"tf": "cubic"}},
        {"count": {"mindf": 2}},
        {"count": {"max_features": 0}},
        {"ngrams": {"max": 1.5}},
        {"tokenize": None, "count": None},
        {"union": {"a": ["tfdif"]}},
    ],
)
def test_it_refuses_what_reprkit_refuses(validator, step):
    assert not validator.is_valid({"steps": [step]})
    with pytest.raises(ConfigError):
        Pipeline({"steps": [step]})
