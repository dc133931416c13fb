"""Telling the terrain of a new footprint, and measuring how well that works."""
