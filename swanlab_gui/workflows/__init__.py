"""Use cases that join both libraries. Commands and windows call the same ones."""
