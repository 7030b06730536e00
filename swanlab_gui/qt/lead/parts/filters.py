"""The button that narrows a page to some of the items."""

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton

from swanlab_gui.qt.lead.parts.controls import tip

_LONGEST_TEXT = 16


class FilterButton(QPushButton):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chosen: frozenset[tuple[str, str]] = frozenset()
        self._offered: Mapping[str, list[str]] = {}
        self.setProperty("look", "menu")
        self.setAccessibleName("Items")
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        self.offer({})

    def offer(self, facets: Mapping[str, Collection[str]]) -> None:
        self._offered = {facet: list(values) for facet, values in facets.items()}
        self.chosen = frozenset(each for each in self.chosen if each[1] in facets.get(each[0], ()))
        self.setEnabled(bool(facets))
        self._name()

    def _fill(self) -> None:
        menu = self.menu()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        menu.addAction("All items", partial(self._choose, frozenset()))
        for facet, values in self._offered.items():
            inner = menu.addMenu(facet.replace("&", "&&"))
            for value in values:
                toggled = self.chosen ^ {(facet, value)}
                action = inner.addAction(value.replace("&", "&&"), partial(self._choose, toggled))
                action.setCheckable(True)
                action.setChecked((facet, value) in self.chosen)

    def _choose(self, chosen: frozenset[tuple[str, str]]) -> None:
        self.chosen = chosen
        self._name()
        self.changed.emit()

    def _name(self) -> None:
        text = ", ".join(value for _, value in sorted(self.chosen)) or "All items"
        short = text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
        self.setText(short.replace("&", "&&"))
        self.setToolTip(tip("\n".join(map(": ".join, sorted(self.chosen)))))
