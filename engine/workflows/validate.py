"""How well would a model of this survey classify ground that it has not seen?"""

from ..analysis.classify.train import validate_classifier
from ..analysis.classify.validation import Validation
from ..progress import Monitor
from ..settings import Settings
from .prepare import Prepared
from .training import learning_from


def validate(prepared: Prepared, settings: Settings, monitor: Monitor | None = None) -> Validation:
    """The validation that a fit with these settings would carry, without waiting for its chains."""
    with learning_from(prepared) as curves:
        return validate_classifier(curves, settings, monitor)
