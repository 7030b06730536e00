"""The places in the sidebar, in the order of the work."""
