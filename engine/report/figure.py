"""A figure as plain data. The window draws it, and so do the exporters, so each is described once."""

from dataclasses import dataclass

from ..arrays import Floats

# A colour is "#rrggbb", or None for the theme's ink. A mark with a name is in the legend.


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats
    y: Floats  # NaN leaves a gap
    name: str = ""
    colour: str | None = None
    width: float = 1.5
    dashed: bool = False
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    lower: Floats
    upper: Floats
    name: str = ""
    colour: str | None = None
    opacity: float = 0.22


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    name: str = ""
    colour: str | None = None
    lower: Floats | None = None  # the ends of error bars
    upper: Floats | None = None
    size: float = 7.0


@dataclass(frozen=True, eq=False)
class Bars:
    x: Floats
    y: Floats
    name: str = ""
    colour: str | None = None
    width: float = 0.8


@dataclass(frozen=True)
class Spans:
    """Stretches of x, shaded from top to bottom."""

    ranges: tuple[tuple[float, float], ...]
    name: str = ""
    colour: str | None = None


@dataclass(frozen=True)
class Rule:
    """A thin reference line across the panel."""

    at: float
    vertical: bool = False
    name: str = ""


@dataclass(frozen=True, eq=False)
class Cells:
    """A shaded matrix with each value written in. The row is y, running down, and the column is x."""

    values: Floats
    name: str = ""
    number_format: str = "g"


Mark = Line | Band | Points | Bars | Spans | Rule | Cells


@dataclass(frozen=True)
class Panel:
    marks: tuple[Mark, ...]
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_ticks: tuple[str, ...] = ()  # names for x = 0, 1, 2...
    y_ticks: tuple[str, ...] = ()
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    log_y: bool = False
    equal_scales: bool = False  # as on a map
    metres_per_x: float | None = None  # adds a range axis along the top


@dataclass(frozen=True)
class Figure:
    """All text is plain text, never markup."""

    title: str
    panels: tuple[Panel, ...]
    caption: str = ""
    columns: int = 1
