"""Metrics that a language model gives by listening or reading, on an endpoint or a local GPU."""

USUAL_JUDGED = ("prosody", "richness", "hierarchy")
"""SwanBench-Speech's three, which a judge gives when no metric is named."""
JUDGED = (*USUAL_JUDGED, "pairwise", "answer")
DIALECTS = ("openai", "qwen")
