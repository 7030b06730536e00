"""The built-in metrics. Each module's `metric(options)` makes one, and loads no model."""
