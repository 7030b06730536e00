"""The player: at the foot of the window once something has been clicked, and in the inspector."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from swanlab_gui.qt.lead.hearing import Hearing
from swanlab_gui.qt.lead.parts.choosers import Chooser
from swanlab_gui.qt.lead.parts.controls import Elided, holding
from swanlab_gui.qt.lead.parts.look import em
from swanlab_gui.qt.widgets.basics import Button, Card, column, label, row
from swanlab_gui.qt.widgets.position_bar import Timeline
from swanlab_gui.qt.widgets.transport import Transport
from swanlab_gui.sound.player import Output


class _Transport(Transport):
    def __init__(self, hearing: Hearing) -> None:
        self._hearing = hearing
        super().__init__(hearing.player, 0)

    def toggle(self) -> None:
        self._hearing.toggle()

    def _seek(self, at_s: float) -> None:
        self._hearing.seek(at_s)


class Controls(QWidget):
    """Play, the position and the way to the worst moments; or why there is no sound."""

    def __init__(self, hearing: Hearing) -> None:
        super().__init__()
        self._hearing = hearing
        self.blind = False
        self._transport = _Transport(hearing)
        self._trouble = label(look="trouble", wrap=True)
        self._worst = Button("Next worst moment", hearing.next_worst, "W")
        self._device = Chooser("Sound device")
        self._device.chosen.connect(
            lambda: hearing.playback.choose_device(self._device.currentText())
        )
        layout = row(self._transport, self._trouble, self._device, self._worst, spacing=14)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        hearing.loaded.connect(self.follow)
        hearing.moved.connect(self.follow)
        self.follow()

    def follow(self) -> None:
        hearing = self._hearing
        if (clip := hearing.clip) is None:
            return
        self._trouble.setText(hearing.trouble)
        self._trouble.setVisible(bool(hearing.trouble))
        lost = hearing.audible and hearing.player.output is Output.LOST
        self._device.offer(hearing.player.devices)
        self._device.setVisible(lost and bool(hearing.player.devices))
        self._transport.setVisible(hearing.audible)
        self._worst.setVisible(hearing.audible and bool(clip.moments) and not self.blind)
        if hearing.audible:
            played = ((0.0, hearing.at_s),)
            self._transport.show_timeline(Timeline(clip.duration_s, heard=played))


class PlayerBar(Card):
    def __init__(self, hearing: Hearing, inspect: Callable[[], object]) -> None:
        layout = row(spacing=14)
        super().__init__(layout, "bar", padding=12)
        layout.setContentsMargins(24, 8, 16, 8)
        self._hearing = hearing
        self._system, self._item = Elided(look="strong"), Elided(look="small")
        names = holding(column(None, self._system, self._item, None, spacing=0))
        names.setFixedWidth(11 * em())
        self._other = Button("Other of the pair", lambda: hearing.step_system(1), "S")
        layout.addWidget(names)
        layout.addWidget(Controls(hearing), 1)
        layout.addWidget(self._other)
        layout.addWidget(Button("Inspect", inspect, "I", "primary"))
        close = Button("✕", hearing.put_away, look="quiet")
        close.setAccessibleName("Close the player")
        layout.addWidget(close)
        hearing.loaded.connect(self._name)
        self._name()

    def _name(self) -> None:
        if clip := self._hearing.clip:
            self._system.setText(clip.system)
            self._item.setText(clip.item.id)
            self._other.setVisible(bool(self._hearing.pair))
