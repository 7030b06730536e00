"""The results of other tools, each read as one of the project's plain tables."""

TOOLS_QUESTION = "tools_question"
"""The column for a tool's own name of a question, which `--question` may replace."""
