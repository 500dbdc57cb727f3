"""scikit-learn's estimators as a config writes them: `{class: sklearn.decomposition.NMF, ...}`."""

import copy
import importlib
import inspect
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from reprkit.errors import ConfigError, import_extra, suggest
from reprkit.memory import require_memory

# Its tests and vendored code are no estimators, and importing them runs more than definitions.
_OWN_PATH = re.compile(r"sklearn(\.(?!tests|conftest|externals|experimental)\w+)+")
_SCORING_MODULES = "sklearn.feature_selection.", "sklearn.metrics."
_SPARSE_PATH = re.compile(r"scipy\.sparse\._(csr|csc|coo)\.\1_(matrix|array)")


def described(value: Any) -> Any:
    """An estimator, or the dotted path of its class, as a map. Anything else stays as it is."""
    if isinstance(value, str):
        return {"class": value} if "." in value else value
    if isinstance(value, type):
        return described(value()) if hasattr(value, "fit") else value
    if not hasattr(value, "get_params") or not type(value).__module__.startswith("sklearn."):
        return {"class": value} if hasattr(value, "fit") else value
    defaults = inspect.signature(type(value)).parameters
    module = re.sub(r"\._.*", "", type(value).__module__)
    return {"class": f"{module}.{type(value).__name__}"} | {
        name: _described_within(own)
        for name, own in value.get_params(deep=False).items()
        if name not in defaults or repr(own) != repr(defaults[name].default)
    }


def with_described(parameters: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """The parameters, with those of these names `described`."""
    return {key: described(value) if key in names else value for key, value in parameters.items()}


def _described_within(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_described_within, value))
    if isinstance(value, type) and issubclass(value, np.number):
        return {"dtype": value.__name__}
    if inspect.isfunction(value) and value.__module__.startswith(_SCORING_MODULES):
        return {"function": f"{value.__module__}.{value.__name__}"}
    return described(value) if hasattr(value, "get_params") else value


def _named(value: Any, key: str) -> Any:
    """What a map names under this key. A number is data, as in a vocabulary with `class` in it."""
    named = value.get(key) if isinstance(value, Mapping) else None
    return named if isinstance(named, str) or hasattr(named, "fit") else None


def class_name(description: Mapping[str, Any]) -> str:
    """Such as `NMF`."""
    named = description.get("class")
    return named.rpartition(".")[2] if isinstance(named, str) else type(named).__name__


def foreign_classes(description: Any) -> list[str]:
    """The classes in it that are not scikit-learn's own. A saved model may name none."""
    if isinstance(description, list):
        return [name for item in description for name in foreign_classes(item)]
    if not isinstance(description, Mapping):
        return []
    named = _named(description, "class")
    own = named is None or (isinstance(named, str) and _OWN_PATH.fullmatch(named))
    return [*[class_name(description)] * (not own), *foreign_classes(list(description.values()))]


def check_estimator(description: Mapping[str, Any], method: str) -> None:
    """Show a mistake early, unless that would import code from outside scikit-learn."""
    if "class" not in description:
        raise ConfigError("name the estimator's class, as in {class: sklearn.decomposition.NMF}.")
    if not foreign_classes(description) and not hasattr(built(description, 0), method):
        raise ConfigError(f"{class_name(description)} has no method {method}. Name one that has.")


def built(description: Mapping[str, Any], seed: int) -> Any:
    """A new estimator. It gets the seed, unless it has a `random_state` of its own."""

    def within(value: Any, default: Any = None) -> Any:
        if isinstance(value, list):  # JSON and YAML have no tuples
            return (tuple if isinstance(default, tuple) else list)(within(v, ()) for v in value)
        if dtype := _named(value, "dtype"):
            return np.dtype(dtype).type
        if path := _named(value, "function"):
            if not (function := _own(path)):
                raise ConfigError(f"{path} is not one of scikit-learn's functions that score.")
            return function
        return value if _named(value, "class") is None else built(value, seed)

    named = description["class"]
    estimator = _class_at(named) if isinstance(named, str) else type(named)
    known = inspect.signature(estimator).parameters
    given = {
        name: within(value, name in known and known[name].default)
        for name, value in description.items()
        if name != "class"
    }
    if not isinstance(named, str):
        unseeded = hasattr(named, "set_params") and getattr(named, "random_state", 0) is None
        return _changed(copy.deepcopy(named), {"random_state": seed} | given if unseeded else given)
    nested = {name: given.pop(name) for name in list(given) if "__" in name}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
        for name in given.keys() - known.keys():
            raise ConfigError(f"{estimator.__name__} has no '{name}'. {suggest(name, known)}")
    if "random_state" in known:
        given.setdefault("random_state", seed)
    try:
        return _changed(estimator(**given), nested)
    except TypeError as error:
        raise ConfigError(f"{error}. Give it beside the class.") from None


def _changed(estimator: Any, parameters: dict[str, Any]) -> Any:
    try:
        return estimator.set_params(**parameters) if parameters else estimator
    except (ValueError, AttributeError) as error:
        raise ConfigError(str(error)) from None


def _class_at(path: str) -> type:
    module, _, name = path.rpartition(".")
    try:
        members = vars(imported := importlib.import_module(module))
    except (ImportError, ValueError) as error:
        raise ConfigError(f"the class {path} cannot be imported: {error}.") from None
    found = getattr(imported, name, None)
    if not isinstance(found, type) or not hasattr(found, "fit"):
        classes = [key for key, member in members.items() if hasattr(member, "fit")]
        raise ConfigError(f"{module} has no estimator '{name}'. {suggest(name, classes)}")
    return found


def tags_of(estimator: Any) -> Any:
    """What it takes and needs, as scikit-learn's tags. A class without them gets the defaults."""
    from sklearn.base import BaseEstimator
    from sklearn.utils import get_tags

    return get_tags(estimator if isinstance(estimator, BaseEstimator) else BaseEstimator())


def as_input(estimator: Any, values: Any) -> Any:
    """A copy of a matrix, which is sparse only if the estimator is not known to refuse that."""
    if not hasattr(values, "toarray"):
        return values.copy()
    if tags_of(estimator).input_tags.sparse or not hasattr(estimator, "__sklearn_tags__"):
        return values.sorted_indices()
    size, name = 8 * values.shape[0] * values.shape[1], type(estimator).__name__
    require_memory(size, f"{name} needs a dense matrix, which", "Put svd or select before it.")
    return values.toarray()


def dump_estimator(estimator: Any) -> bytes:
    """A fitted estimator in the format of skops, which needs no pickle."""
    skops = import_extra("skops.io", "sklearn")
    try:
        content: bytes = skops.dumps(estimator)
    except Exception as error:
        raise TypeError(f"a {type(estimator).__name__} that skops cannot write ({error})") from None
    _trusted_types(content)
    return content


def load_estimator(content: bytes) -> Any:
    """The reverse of `dump_estimator`. Both raise a `TypeError` for code from elsewhere."""
    return import_extra("skops.io", "sklearn").loads(content, trusted=_trusted_types(content))


def _trusted_types(content: bytes) -> list[str]:
    """Beyond what skops trusts: scikit-learn's own, and sparse matrices."""
    paths: list[str] = import_extra("skops.io", "sklearn").get_untrusted_types(data=content)
    for path in paths:
        if not _SPARSE_PATH.fullmatch(path) and not _own(path):
            raise TypeError(f"a {path}, from outside scikit-learn")
    return paths


def _own(path: str) -> Any:
    """The class of scikit-learn at this path, or its function that scores. Otherwise None."""
    module, _, name = path.rpartition(".")
    try:
        found = _OWN_PATH.fullmatch(path) and getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        return None
    origins = "sklearn." if isinstance(found, type) else _SCORING_MODULES
    return found if str(getattr(found, "__module__", "")).startswith(origins) else None
