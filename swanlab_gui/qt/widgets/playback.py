"""A `Player` joined to Qt's event loop, on the device and at the level that were chosen last."""

from PySide6.QtCore import QObject, QTimer, Signal

from swanlab_gui.qt.preferences import remember, remembered
from swanlab_gui.sound.player import Output, Player

_POLL_EVERY_MS = 16


class Playback(QObject):
    """One for a window. Widgets give their commands to `player`, and redraw on `changed`."""

    changed = Signal()
    heard = Signal(int, float, float)
    """The side, start and end of a stretch that has been played."""
    lost = Signal()
    """A device that was working has stopped."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.player = Player()
        self.player.set_level(remembered().level_db)
        self.player.open(remembered().device or None)
        self._drawn: object = None
        self._timer = QTimer(self, interval=_POLL_EVERY_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def choose_device(self, name: str) -> None:
        remember(device=name)
        self.player.open(name)

    def reopen(self) -> None:
        self.player.open(self.player.device)

    def set_level(self, level_db: int) -> None:
        remember(level_db=level_db)
        self.player.set_level(level_db)

    def close(self) -> None:
        self._timer.stop()
        self.player.close()

    def _poll(self) -> None:
        player = self.player
        was_open = player.output is Output.OPEN
        heard = player.poll()
        for stretch in heard:
            self.heard.emit(*stretch)
        loaded = [player.state_of(sound) for sound in player.deck.sounds]
        state = (player.output, player.devices, player.deck, player.playheads_s, loaded)
        if heard or state != self._drawn:
            self._drawn = state
            self.changed.emit()
        if was_open and player.output is Output.LOST:
            self.lost.emit()
