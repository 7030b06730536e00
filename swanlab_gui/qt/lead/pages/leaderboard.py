"""Every system on every measure, as a table and as a radar."""

from functools import partial

from swanlab_gui.qt.lead.desk import Desk
from swanlab_gui.qt.lead.pages.page import Either
from swanlab_gui.qt.lead.parts.controls import stretched
from swanlab_gui.qt.lead.parts.filters import FilterButton
from swanlab_gui.qt.lead.parts.legend import Legend
from swanlab_gui.qt.lead.parts.look import MOST_TOLD_APART
from swanlab_gui.qt.lead.parts.radar import Radar
from swanlab_gui.qt.lead.parts.table import Table
from swanlab_gui.qt.widgets.basics import Card, column, label, row
from swanlab_gui.workflows.lead.scoreboard import Leaderboard, typical_clip

_FEWEST_SPOKES = 3
_ABOUT = (
    "Systems stand in the order of their mean rank. Deeper cells are better, and each spoke runs "
    "from the worst mean drawn to the best. Click a cell or a point to hear a typical clip."
)


class LeaderboardView(Either):
    def __init__(self, desk: Desk, chosen: FilterButton) -> None:
        table, radar, legend = Table("Leaderboard", by_cell=True), Radar(), Legend(upright=True)
        key = column(None, legend, label(_ABOUT, "small", wrap=True), None, spacing=14)
        below = Card(stretched(row(radar, key), 3, 2))
        super().__init__(
            stretched(column(Card(column(table), padding=12), below, spacing=12), 0, 1)
        )
        self._desk, self._filter = desk, chosen
        self.table, self.radar, self._legend, self._below = table, radar, legend, below
        self._board: Leaderboard | None = None
        self._focus: str | None = None
        table.picked.connect(self._play)
        radar.picked.connect(self._play)

    def show_board(self, board: Leaderboard) -> None:
        self._board = board
        if not board.measures:
            self.advise("scores", "Nothing to rank", "These items have no rating and no score.")
            return
        leading = board.sheet.columns[0].values[:MOST_TOLD_APART].tolist()
        told_apart = board.systems if len(board.systems) <= MOST_TOLD_APART else leading
        self.table.show_sheet(board.sheet)
        drawn = len(board.measures) >= _FEWEST_SPOKES and len(leading) > 1
        self.table.fit_rows(6 if drawn else None)
        self._below.setVisible(drawn)
        self.radar.show_sheet(board.sheet, told_apart)
        self._legend.show_systems(told_apart, leading)
        self.show_content()

    def _play(self, at: int, in_column: int) -> None:
        assert self._board is not None
        system = self._board.sheet.text("System", at)
        measure = self._board.measures[max(0, in_column - 1)]
        self._focus = measure.name
        find = partial(typical_clip, system=system, measure=measure, chosen=self._filter.chosen)
        self._desk.ask(find, self._play_typical)

    def _play_typical(self, clip: tuple[str, str] | None) -> None:
        if clip:
            self._desk.play(*clip, focus=self._focus)
