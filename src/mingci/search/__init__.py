"""Search backends: the protocol and its implementations."""
