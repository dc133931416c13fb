"""Sizes past which a survey would not fit a laptop's memory."""

from ..errors import InputError

MAX_VALUES = 2**28  # echoes times grid points: 1 GB, or 262,144 echoes of 1024 points
MAX_FOOTPRINT_VALUES = 20 * 2**20  # a footprint's pings are thinned evenly to stay under this
MAX_CURVE_POINTS = 2**16
MAX_CHANNELS = 32


def check_size(source: object, echoes: int, points: int) -> None:
    if echoes * points > MAX_VALUES:
        raise InputError(
            f"{source}: this holds about {echoes:,} echoes, and the limit is {MAX_VALUES // points:,} at "
            f"{points} points each. Use fewer recordings, or fewer grid points."
        )


def check_channels(source: object, channels: int) -> None:
    if channels > MAX_CHANNELS:
        raise InputError(f"{source}: this has {channels} channels, and the limit is {MAX_CHANNELS}.")
