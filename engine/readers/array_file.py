"""Echoes from the variables of a NumPy, HDF5 or MATLAB file."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import AmbiguousInput, InputError, Question
from ..settings.reading import ReadingSettings
from .account import Account, NotEchoes, some
from .block import rate_of, read_block
from .echoes import Echoes
from .limits import FEWEST_SAMPLES
from .names import HEADINGS, standard_names, tidy, value_text
from .variables import Variables, read_variables

AXIS_NAMES = ("x", "t", "time")
NEEDED_IF_PRESENT = ("label", "footprint", "channel", "group", "sample_rate")
UNPACKABLE = (
    "'{}' is stored as Python or MATLAB objects, which cannot be read safely. Save it as plain numbers or "
    "text: with astype(str) in NumPy, or cellstr in MATLAB."
)


def read_array_file(path: Path, settings: ReadingSettings, account: Account) -> Echoes:
    variables = read_variables(path)
    name = _signals_name(variables, settings)
    signals = _checked_signals(name, variables.pop(name))
    beside = _variables_beside(name, variables, settings)
    is_named = _last_part(name).lower() == "signals"
    layout = settings.layout or _layout(signals, beside, is_named)
    if is_named or any(key in beside for key in ("label", "footprint")):
        is_plain = settings.leading_columns is None and settings.trailing_columns is None
        if is_plain and layout in ("rows", "columns"):
            echoes = Echoes(signals if layout == "rows" else signals.T, is_standard=True)
            return _described(echoes, beside, settings, account)
    echoes = read_block(signals, settings.model_copy(update={"layout": layout}), account)
    return _described(echoes, beside, settings, account)


def _last_part(name: str) -> str:
    return name.rpartition("/")[2]


def _is_numeric(values: NDArray[Any] | None) -> bool:
    return values is not None and values.dtype.kind in "iufc"


def _signals_name(variables: Variables, settings: ReadingSettings) -> str:
    wanted = (settings.variable or "signals").replace(".", "/").strip("/").lower()
    if settings.variable in variables:
        return str(settings.variable)
    if len(variables) == 1:
        return next(iter(variables))
    named = [name for name in variables if wanted in (name.lower(), _last_part(name).lower())]
    shapes = {
        name: values.squeeze().shape
        for name, values in variables.items()
        if values is not None and _is_numeric(values) and max(values.shape, default=0) >= FEWEST_SAMPLES
    }
    described = {*AXIS_NAMES, *(spelling for spellings in HEADINGS.values() for spelling in spellings)}
    matrices = [name for name, shape in shapes.items() if len(shape) > 1]
    vectors = [name for name in shapes if _last_part(name).lower() not in described]
    candidates = named or matrices or vectors
    if not candidates:
        found = some(variables, 6) or "nothing"
        raise NotEchoes(f"holds no array of echoes. It has {found}, where 'signals' is expected.")
    if len(candidates) == 1 and (named or not settings.variable):
        return candidates[0]
    sizes = [(name, " × ".join(map(str, shapes.get(name, ())))) for name in candidates]
    listed = some((f"{name} ({size.replace(' ', '')})" for name, size in sizes), 6)
    text = f"no single variable is named '{wanted}'. Which holds the echoes: {listed}?"
    raise AmbiguousInput(Question(text, "variable", tuple(candidates), (("Variable", "Size"), *sizes)))


def _checked_signals(name: str, values: NDArray[Any] | None) -> NDArray[Any]:
    if values is None:
        raise InputError(UNPACKABLE.format(name))
    if not _is_numeric(values):
        raise NotEchoes(f"'{name}' does not hold numbers.")
    if values.ndim != 2:
        values = np.atleast_2d(values.squeeze())
    if values.ndim > 2:
        size = " × ".join(map(str, values.shape))
        raise InputError(f"'{name}' is {size}, where two dimensions are needed: echoes × samples.")
    return values


def _variables_beside(signals: str, variables: Variables, settings: ReadingSettings) -> Variables:
    """By standard name. Those nearest to the signals in the file's tree come first."""
    home = signals.rpartition("/")[0]

    def distance(name: str) -> int:
        parent = name.rpartition("/")[0]
        return 0 if parent in (signals, home) else 1 if f"{home}/".startswith(f"{parent}/".lstrip("/")) else 2

    # Beside another set of signals, a variable describes those.
    rivals = {name.rpartition("/")[0] for name in variables if _last_part(name) == _last_part(signals)}
    names = [name for name in variables if distance(name) < 2 or name.rpartition("/")[0] not in rivals]
    names.sort(key=distance)
    beside: Variables = {}
    for name, standard in zip(names, standard_names(list(map(_last_part, names)), settings), strict=True):
        values = variables[name]
        if values is None and standard in NEEDED_IF_PRESENT:
            raise InputError(UNPACKABLE.format(name))
        beside.setdefault(standard, None if values is None else values.squeeze())
    return beside


def _layout(signals: NDArray[Any], beside: Variables, is_named: bool) -> str | None:
    """The lengths of the labels or of the axis tell which way the echoes lie."""
    for names, layouts in ((("footprint", "label"), ("rows", "columns")), (AXIS_NAMES, ("columns", "rows"))):
        for name in names:
            values = beside.get(name)
            if values is not None and values.ndim == 1 and len(values) in signals.shape:
                if signals.shape[0] == signals.shape[1]:
                    return "rows" if is_named else None
                return layouts[signals.shape.index(len(values))]
    if is_named:
        return "columns" if signals.shape[1] == 1 else "rows"
    return None


def _described(echoes: Echoes, beside: Variables, settings: ReadingSettings, account: Account) -> Echoes:
    count, samples = echoes.values.shape
    for name, values in beside.items():
        if values is None:
            account.note("not read, being stored as Python or MATLAB objects.", f"'{name}'")
        elif name in AXIS_NAMES and _is_numeric(values) and values.shape == (samples,):
            if name == "x" or (echoes.x is None and count != samples):
                echoes.x = values.real.astype(np.float64)
                if not echoes.is_standard and "sample_rate" not in beside:
                    echoes.sample_rate = rate_of(echoes.x, None, settings)
        elif values.ndim == 0 or values.shape == (count,):
            if values.ndim or name in HEADINGS or name in ("device", "site", "day"):
                echoes.columns[name] = _texts(values) * (1 if values.ndim else count)
        elif name in NEEDED_IF_PRESENT or (name == "x" and values.ndim == 1):
            expected = f"{samples:,} samples" if name == "x" else f"{count:,} echoes"
            raise InputError(f"'{name}' has {values.size:,} values, but there are {expected}.")
        else:
            account.note("not used, having no single value for each echo.", f"'{name}'")
    return echoes


def _texts(values: NDArray[Any]) -> list[str]:
    if values.dtype.kind in "fM" and values.dtype != np.float64:  # 0.1 in float32 is not 0.100000001
        values = values.astype(str).astype(float if values.dtype.kind == "f" else str)
    cells = values.ravel().tolist()
    return [tidy(value_text(cell)) for cell in cells]
