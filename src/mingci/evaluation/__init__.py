"""The metaphor paper's experiments, with the full method beside them."""
