"""Collect figures as they are measured, and print them as Markdown tables."""

from __future__ import annotations

from collections import defaultdict


class Report:
    def __init__(self) -> None:
        self._tables: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, table: str, row: str, column: str, value: str) -> None:
        self._tables[table][row][column] = value

    def markdown(self) -> str:
        lines = []
        for title, rows in self._tables.items():
            columns = list(dict.fromkeys(column for row in rows.values() for column in row))
            cells = [["", *columns], ["---"] * (len(columns) + 1)]
            cells += [[name, *(row.get(column, "") for column in columns)] for name, row in rows.items()]
            lines += [f"## {title}", "", *(f"| {' | '.join(row)} |" for row in cells), ""]
        return "\n".join(lines)
