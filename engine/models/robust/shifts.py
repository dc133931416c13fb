"""Trying a move on one block's terms, and keeping it in the lanes that accept."""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats
from ..lanes import WIDTH, Column, Lanes, aligned, column, inlined, lanes, sqrt, where
from .moves import Moves


class Work(NamedTuple):
    """One block's data and state, and scratch space. The log density is minus the sum of rate times size."""

    pings: Column
    value: Column  # by term
    random: Column
    size: Column  # by term: its absolute value, or for a cell the sum of its absolute residuals
    trial_value: Column
    trial_size: Column
    rate: Column  # by slot
    share: Column  # by route
    total: Column  # by slot


def scratch_for(moves: Moves) -> Floats:
    rows = max(len(moves.terms), len(moves.route_starts), int(moves.terms["mass"].max()) + 2)
    return aligned((6, rows, WIDTH))


@inlined
def start_work(pings: Column, value: Column, random: Column, scratch: Floats) -> Work:
    return Work(
        pings,
        value,
        random,
        column(scratch, 0),  # these three are free between sweeps
        column(scratch, 1),
        column(scratch, 2),
        column(scratch, 3),
        column(scratch, 4),
        column(scratch, 5),
    )


@inlined
def refresh(moves: Moves, work: Work) -> None:
    """Sum each cell's location afresh, so that rounding errors cannot build up, and measure every term."""
    layers = moves.cell_terms.shape[1] - 1
    for cell in range(len(moves.matrix)):
        location = lanes(0)
        for a in range(moves.matrix.shape[1]):
            location += moves.matrix[cell, a] * work.value[a]
        for layer in range(layers):
            location += work.value[moves.cell_terms[cell, layer]]
        work.value[moves.cell_terms[cell, layers]] = -location
    for term in range(len(moves.terms)):
        work.size[term] = _size(work.pings, moves.terms[term], work.value[term])


@inlined
def leader(moves: Moves, move: int) -> int:
    """The term that a move shifts by exactly its shift."""
    return moves.entries[moves.route_starts[moves.move_starts[move]]].term


@inlined
def balance(moves: Moves, work: Work, move: int) -> Lanes:
    """Share a move among its routes, by Fisher information. Returns about how far it can go."""
    first, stop = moves.move_starts[move], moves.move_starts[move + 1]
    slack = lanes(0)
    for route in range(first + 1, stop):
        work.share[route] = 1 / _information(moves, work, route)
        slack += work.share[route]
    stiffness = 1 / slack
    for route in range(first + 1, stop):
        work.share[route] *= stiffness
    work.share[first] = 1
    return 1 / sqrt(stiffness + _information(moves, work, first))


@inlined
def attempt(moves: Moves, work: Work, move: int, shift: Lanes) -> Lanes:
    """The change in log density that a shift would make."""
    gain = lanes(0)
    for route in range(moves.move_starts[move], moves.move_starts[move + 1]):
        part = shift * work.share[route]
        for place in range(moves.route_starts[route], moves.route_starts[route + 1]):
            entry = moves.entries[np.uint64(place)]
            value = work.value[entry.term] + entry.weight * part
            size = _size(work.pings, entry, value)
            work.trial_value[entry.term], work.trial_size[entry.term] = value, size
            gain += work.rate[entry.slot] * (work.size[entry.term] - size)
    return gain


@inlined
def commit(moves: Moves, work: Work, first: int, stop: int, accepted: Lanes) -> None:
    """Keep what the moves from `first` to `stop` attempted."""
    for place in range(
        moves.route_starts[moves.move_starts[first]], moves.route_starts[moves.move_starts[stop]]
    ):
        term = moves.entries[np.uint64(place)].term
        work.value[term] = where(accepted, work.trial_value[term], work.value[term])
        work.size[term] = where(accepted, work.trial_size[term], work.size[term])


@inlined
def _information(moves: Moves, work: Work, route: int) -> Lanes:
    information = lanes(0)
    for place in range(moves.route_starts[route], moves.route_starts[route + 1]):
        entry = moves.entries[np.uint64(place)]
        information += entry.mass * work.rate[entry.slot] * work.rate[entry.slot]
    return information


@inlined
def _size(pings: Column, entry: Any, value: Lanes) -> Lanes:
    if entry.first_ping == entry.stop_ping:
        return abs(value)
    size = lanes(0)
    for ping in range(entry.first_ping, entry.stop_ping):
        size += abs(pings[ping] + value)
    return size
