"""The lead's window. Importing this package alone loads none of it."""
