"""Automatic metrics for long-form speech. Importing this loads no model, and no torch."""
