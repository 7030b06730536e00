from contextlib import ExitStack

import pytest
from PySide6.QtCore import QCoreApplication, Qt

from swanlab_gui.qt.lead.background import Worker
from swanlab_gui.qt.lead.window import LeadWindow
from tests.lead import Lead


@pytest.fixture(scope="session")
def worker(qapp):
    """One for all windows, since each would take seconds to start."""
    shared = Worker()
    yield shared
    shared.close()


@pytest.fixture
def open_lead(worker, cards, qtbot):
    """Opens the real window, and gives the person in front of it."""
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    with ExitStack() as stack:

        def open_window(folder=None, place="Study"):
            window = LeadWindow(worker, folder, place)
            window.resize(1280, 720)
            stack.callback(window.deleteLater)
            stack.callback(window.close)
            return Lead(window)

        yield open_window
