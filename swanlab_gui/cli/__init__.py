"""The `swanlab-gui` command. Commands import their workflows late, so `--help` is instant."""

from swanlab_gui.cli.main import main

__all__ = ["main"]
