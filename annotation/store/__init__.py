"""A study on disk. This package holds all of the project's SQL."""

from annotation.store.study import Study

__all__ = ["Study"]
