"""What a step is, and the graph that a config's steps form."""

from reprkit.steps.graph import SOURCE, StepGraph, Upstream
from reprkit.steps.node import Node
from reprkit.steps.parameters import Parameter, parameter_values, parameters_of, paths_in
from reprkit.steps.step import ANOTHER_PASS, BatchType, Step, signature_of
from reprkit.steps.tally import Tally
from reprkit.steps.union import Union
from reprkit.steps.values import Range

__all__ = [
    "ANOTHER_PASS",
    "SOURCE",
    "BatchType",
    "Node",
    "Parameter",
    "Range",
    "Step",
    "StepGraph",
    "Tally",
    "Union",
    "Upstream",
    "parameter_values",
    "parameters_of",
    "paths_in",
    "signature_of",
]
