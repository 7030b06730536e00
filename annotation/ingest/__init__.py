"""Folders, tables and other tools' files, read into items, clips, ratings and scores."""
