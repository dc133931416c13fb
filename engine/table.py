"""A result as named columns, for the window, CSV files and the report alike."""

from dataclasses import dataclass

Cell = str | float | int | bool | None


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    @property
    def records(self) -> list[dict[str, Cell]]:
        """Each row by column name, as JSON and data frames take it."""
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def column(self, name: str) -> list[Cell]:
        place = self.header.index(name)
        return [row[place] for row in self.rows]
