"""Find where sonar echoes of terrain differ, and classify new footprints. See docs/api.md.

model = engine.fit("survey/train")
engine.save_model(model, "model.h5")
results = list(engine.classify("model.h5", "survey/new"))
"""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that the window appears before the numerical libraries do.
_HOMES = {
    ".api": (
        "read",
        "fit",
        "select",
        "validate",
        "compare",
        "classify",
        "effects",
        "write_report",
        "write_figures",
    ),
    ".analysis.classify.prediction": ("Prediction",),
    ".errors": ("InputError", "AmbiguousInput", "Cancelled"),
    ".fitted": ("Model", "SelectionModel"),
    ".progress": ("Monitor", "Progress"),
    ".readers.survey": ("Skipped",),
    ".settings": ("Settings",),
    ".simulate.example": ("write_example",),
    ".store.model_file": ("save_model", "load_model"),
    ".store.tables": ("write_table",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module 'engine' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(__all__)
