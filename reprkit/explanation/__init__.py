"""What each step did to one document, worked out from its real input and output."""

from reprkit.explanation.prediction import Prediction
from reprkit.explanation.report import Explanation
from reprkit.explanation.stages import Stage

__all__ = ["Explanation", "Prediction", "Stage"]
