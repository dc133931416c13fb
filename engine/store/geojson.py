"""Tables of places as GeoJSON (RFC 7946), which mapping programs open."""

import json
from pathlib import Path

from ..errors import InputError
from ..table import Table
from .atomic import write_text


def write_geojson(table: Table, path: Path) -> None:
    """A point for each row, from its `longitude` and `latitude`. A row without them has no geometry."""
    rows = table.records
    if all(row["longitude"] is None for row in rows):
        raise InputError(
            f"{path}: GeoJSON needs latitudes and longitudes, and these footprints have none. "
            "Give them in a field sheet, or export CSV, which also holds eastings and northings."
        )
    features = [
        {
            "type": "Feature",
            "geometry": None
            if row["longitude"] is None
            else {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": row,
        }
        for row in rows
    ]
    collection = {"type": "FeatureCollection", "features": features}
    write_text(path, json.dumps(collection, ensure_ascii=False, allow_nan=False))
