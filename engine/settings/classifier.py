"""Classification and its validation."""

from .section import Section, setting


class ClassifierSettings(Section):
    folds: int = setting(
        5,
        "Validation folds",
        "The survey is split into this many parts, and each is classified by a model that never saw it.",
        advanced=True,
        ge=2,
        le=100,
    )
    folds_from: str | None = setting(
        None, "Folds column", "A column that says which footprints are held out together.", advanced=True
    )
