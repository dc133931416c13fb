"""Classification and its validation."""

from .section import Section, setting


class ClassifierSettings(Section):
    folds_from: str | None = setting(
        None, "Folds column", "A column that says which footprints are held out together.", advanced=True
    )
