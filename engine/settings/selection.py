"""The model that selects channels under batch effects."""

from .section import Section, setting


class SelectionSettings(Section):
    batch: str | None = setting(
        None, "Batch column", "The device, site or day whose differences are allowed for."
    )
