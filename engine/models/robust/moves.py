"""The directions in which the robust sampler moves, as tables for its kernel.

The state is a list of terms: the effects, the log variances, every random effect, and for each cell minus its
location. A move shifts one term, and the layers inside it give way so that the echoes stay explained. Each
layer that can give way is a route, and takes a share of the shift in proportion to how loosely it is held.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ..layout import Layout

COLLINEAR_ABOVE = 0.2  # the share of a column that the others explain
NEGLIGIBLE = 1e-9

# A term changes by `weight` times its route's shift. A cell's term has pings; any other has none.
ENTRY = np.dtype(
    [(name, np.uint32) for name in ("term", "slot", "first_ping", "stop_ping")]
    + [("weight", np.float32), ("mass", np.float32)]
)

Route = tuple[Ints, Floats | float]  # terms, and their weights


class Moves(NamedTuple):
    """Moves of random effects come first, by slot. A move's first route holds the terms that lead it."""

    entries: np.ndarray  # of ENTRY
    route_starts: Ints  # (routes + 1,) among the entries
    move_starts: Ints  # (moves + 1,) among the routes
    slot_starts: Ints  # (variances of random effects + 1,) among the moves
    first_traded_slot: int  # from here to the cell slots are footprints' variances, with their channels' next
    first_cell_slot: int  # the variances of random effects from this one on have an effect for each cell
    terms: np.ndarray  # of ENTRY; an effect's slot follows the variances' and holds its slab
    counts: Floats  # (variances,) how many values each describes
    matrix: Floats  # (cells, effects)
    cell_terms: Ints  # (cells, layers), ending with the cell's own


def plan_moves(layout: Layout) -> Moves:
    terms, cell_terms = _list_terms(layout)
    moves: list[list[Route]] = []
    for layer in range(cell_terms.shape[1] - 1):
        order = np.argsort(cell_terms[:, layer], kind="stable")
        for cells in np.split(order, np.flatnonzero(np.diff(cell_terms[order, layer])) + 1):
            inner = [np.unique(column) for column in cell_terms[cells, layer + 1 :].T]
            moves.append([(cell_terms[cells[:1], layer], 1.0), *((route, -1.0) for route in inner)])
    moves.sort(key=lambda routes: terms["slot"][routes[0][0][0]])
    slots = [terms["slot"][routes[0][0][0]] for routes in moves]
    for effect, direction in _effect_directions(layout):
        leaders = np.array([effect, *(other for other in np.flatnonzero(direction) if other != effect)])
        moves.append([(leaders, direction[leaders]), *_routes(layout.matrix @ direction, cell_terms)])

    routes = [route for move in moves for route in move]
    entries = terms[np.concatenate([members for members, _ in routes])]
    entries["weight"] = np.concatenate(
        [np.broadcast_to(weights, len(members)) for members, weights in routes]
    )
    entries["mass"] *= entries["weight"] ** 2
    random = terms[layout.effects + layout.variances :]
    first_cell_slot = int(min(slots[0] for name, slots in layout.slots.items() if layout.is_by_cell(name)))
    nested = {"footprint", "footprint_channel"} <= layout.slots.keys()
    return Moves(
        entries,
        np.cumsum([0, *(len(members) for members, _ in routes)]),
        np.cumsum([0, *map(len, moves)]),
        np.searchsorted(slots, np.arange(layout.slots["ping"][0] + 1)),
        int(layout.slots["footprint"][0]) if nested else first_cell_slot,
        first_cell_slot,
        terms,
        np.bincount(random["slot"], random["mass"]).astype(np.float32),
        layout.matrix.astype(np.float32),
        cell_terms,
    )


def _list_terms(layout: Layout) -> tuple[np.ndarray, Ints]:
    first = layout.effects + layout.variances
    columns = []
    for name in layout.slots:
        columns.append(first + layout.units(name))
        first = columns[-1].max() + 1
    terms = np.zeros(first, ENTRY)
    terms["term"], terms["mass"] = np.arange(first), 1
    terms["slot"][: layout.effects] = layout.variances + np.arange(layout.effects)
    for members, slots in zip(columns, layout.slots.values(), strict=True):
        terms["slot"][members] = slots[layout.terrain]
    cells = terms[columns[-1][0] :]
    cells["first_ping"], cells["stop_ping"], cells["mass"] = (
        layout.starts[:-1],
        layout.starts[1:],
        layout.pings,
    )
    return terms, np.column_stack(columns)


def _routes(change: Floats, cell_terms: Ints) -> list[Route]:
    """The layers that can take up a change in each cell's location exactly."""
    routes: list[Route] = []
    for column in cell_terms.T:
        members, first, member = np.unique(column, return_index=True, return_inverse=True)
        if np.abs(change - change[first][member]).max() < NEGLIGIBLE:
            moved = np.abs(change[first]) > NEGLIGIBLE
            routes.append((members[moved], -change[first][moved]))
    return routes


def _effect_directions(layout: Layout) -> list[tuple[int, Floats]]:
    """Each effect alone, and also with the others that it is tied to, which would otherwise hold it back."""
    directions = list(enumerate(np.eye(layout.effects)))
    gram = layout.matrix.T @ layout.matrix
    for effect, row in enumerate(np.linalg.inv(gram)):
        if 1 - 1 / (row[effect] * gram[effect, effect]) > COLLINEAR_ABOVE:
            direction = row / row[effect]
            directions.append((effect, np.where(abs(direction) > 1e-3, direction, 0)))
    shares_group = np.zeros((layout.effects, layout.group.max() + 1))
    shares_group[layout.terrain, layout.group] = 1
    linked = shares_group @ shares_group.T > 0
    for _ in range(layout.effects.bit_length()):
        linked = linked @ linked
    return directions + [(terrain, row.astype(float)) for terrain, row in enumerate(linked) if row.sum() > 1]
