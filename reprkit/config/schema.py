"""A JSON Schema of configs, from the installed steps, for editors to complete and check."""

import inspect
import json
import math
import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal

from reprkit.discovery import registry
from reprkit.steps import Parameter, Range, Step, parameters_of
from reprkit.steps.union import Weight

_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    # An editor takes an unquoted `no` or `1` for what it looks like; reprkit reads it as text.
    str: ["string", "number", "boolean"],
    Path: "string",
    types.NoneType: "null",
}
_VARIABLE = {"$ref": "#/definitions/variable"}
_STEPS = {"$ref": "#/definitions/steps"}


def config_schema() -> dict[str, Any]:
    """The schema, in draft 7, which editors know best."""
    steps = dict(sorted(registry().steps.unambiguous().items()))
    weighted = {
        "type": "object",
        "properties": {"steps": _STEPS, "weight": _or_variable(Weight)},
        "required": ["steps"],
        "additionalProperties": False,
    }
    union = {
        "description": "Branches side by side, by name.",
        "type": "object",
        "additionalProperties": {"anyOf": [_STEPS, weighted]},
    }
    bare = [
        {"const": name, "description": inspect.getdoc(step)}
        for name, step in steps.items()
        if not any(parameter.required for parameter in parameters_of(step).values())
    ]
    with_parameters = {
        "type": "object",
        "properties": {name: _step(step) for name, step in steps.items()}
        | {"union": union, "include": {"description": "Another config's steps.", "type": "string"}},
        "additionalProperties": False,
        "minProperties": 1,
        "maxProperties": 1,
    }
    entry = {"anyOf": [*bare, with_parameters, _STEPS, {"type": "null"}]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "reprkit config",
        "type": "object",
        "properties": {
            "name": {"description": "What results call it.", "type": _TYPES[str]},
            "language": {"description": "For every step that takes one.", "type": _TYPES[str]},
            "plugins": {"description": "Python files that add steps."} | _value(list[Path] | Path),
            "steps": _STEPS,
            "matrix": {
                "description": "A sweep: the values of each $variable.",
                "type": "object",
                "additionalProperties": {"type": ["array", "object"]},
            },
        },
        "required": ["steps"],
        "additionalProperties": False,
        "definitions": {
            "variable": {"type": "string", "pattern": r"^\$.+"},
            "steps": {"anyOf": [{"type": "array", "items": entry}, _VARIABLE]},
        },
    }


def _step(step: type[Step]) -> dict[str, Any]:
    parameters = parameters_of(step)
    required = [name for name, parameter in parameters.items() if parameter.required]
    given = {
        "type": "object" if required else ["object", "null"],
        "properties": {name: _parameter(parameter) for name, parameter in parameters.items()},
        "required": required,
        "additionalProperties": False,
    }
    alone = [_value(parameters[name].annotation) for name in required if len(required) == 1]
    return {"description": inspect.getdoc(step), "anyOf": [given, *alone, _VARIABLE]}


def _parameter(parameter: Parameter) -> dict[str, Any]:
    default = {} if parameter.required else {"default": parameter.write(parameter.default)}
    try:
        json.dumps(default, allow_nan=False)
    except (TypeError, ValueError):  # such as infinity
        default = {}
    return {"description": parameter.help, **default, **_or_variable(parameter.annotation)}


def _or_variable(annotation: Any) -> dict[str, Any]:
    return {"anyOf": [_value(annotation), _VARIABLE]}


def _value(annotation: Any) -> dict[str, Any]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        schema = _value(arguments[0])
        for limit in (limit for limit in arguments if isinstance(limit, Range)):
            bounds = {"minimum": limit.low, "maximum": limit.high}
            schema |= {key: bound for key, bound in bounds.items() if math.isfinite(bound)}
        return schema
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_value(option) for option in arguments]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple and arguments and ... not in arguments:
        sizes = dict.fromkeys(["minItems", "maxItems"], len(arguments))
        return {"type": "array", "items": [_or_variable(item) for item in arguments], **sizes}
    if (origin or annotation) in (list, tuple, set, frozenset):
        return {"type": "array", "items": _or_variable(arguments[0] if arguments else Any)}
    if (origin or annotation) is dict:
        values = _or_variable(arguments[1] if arguments else Any)
        return {"type": "object", "additionalProperties": values}
    return {"type": _TYPES[annotation]} if annotation in _TYPES else {}
