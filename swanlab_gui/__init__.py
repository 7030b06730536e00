"""The swanlab-gui application: commands, windows and the workflows that they share."""
