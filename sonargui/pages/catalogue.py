"""The pages, in the order of the work. Each is imported when it is first shown."""

from dataclasses import dataclass
from importlib import import_module

from ..libraries import load_libraries
from ..state.project import ProjectState
from .page import Page


@dataclass(frozen=True)
class PageEntry:
    title: str
    icon_name: str
    purpose: str


PAGES = {
    "echoes": PageEntry("Echoes", "waves", "Look at the recordings, label them, and leave out faulty ones"),
    "fit": PageEntry("Fit", "activity", "Fit a model, and watch it converge"),
    "effects": PageEntry("Effects", "chart-line", "See where along the echo the terrains differ"),
    "compare": PageEntry("Compare", "scales", "Compare models, channels and settings"),
    "validation": PageEntry(
        "Validation", "check-square-offset", "See how well unseen footprints are classified"
    ),
    "selection": PageEntry(
        "Channels", "funnel", "Find which channels matter, allowing for devices, sites or days"
    ),
    "field": PageEntry("Classify", "map-pin", "Classify new footprints with a model"),
}


def build_page(name: str, state: ProjectState) -> Page:
    """The page "fit" is `FitPage`, in the module `fit` or, if that is a package, in `fit.page`."""
    load_libraries()
    module = import_module(f".{name}", __package__)
    if hasattr(module, "__path__"):
        module = import_module(".page", module.__name__)
    return getattr(module, f"{name.title()}Page")(state)
