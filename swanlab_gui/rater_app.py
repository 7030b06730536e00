"""The program inside the self-contained rater's app: the rater's window, and nothing else."""

import sys
from pathlib import Path

from swanlab_gui.sound.player import AS_SOUND_PROCESS


def main(arguments: list[str]) -> None:
    # Each of the two processes imports only its own half, to start sooner.
    if arguments[:1] == [AS_SOUND_PROCESS]:
        from swanlab_gui.sound.process import main as play

        play(*arguments[1:])
    else:
        from swanlab_gui.qt.rate import run_unattended

        run_unattended(Path(arguments[0]) if arguments else None)


if __name__ == "__main__":
    main(sys.argv[1:])
