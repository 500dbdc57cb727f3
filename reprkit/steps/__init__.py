"""The contract between the core and a step."""

from reprkit.steps.parameters import Parameter, paths_in
from reprkit.steps.step import ANOTHER_PASS, Step
from reprkit.steps.tally import Tally
from reprkit.steps.union import Union, apply_chain, walk
from reprkit.steps.values import Range

__all__ = [
    "ANOTHER_PASS",
    "Parameter",
    "Range",
    "Step",
    "Tally",
    "Union",
    "apply_chain",
    "paths_in",
    "walk",
]
