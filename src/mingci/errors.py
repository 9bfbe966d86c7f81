"""The error that users see."""


class MingciError(Exception):
    """A fault in the input or the set-up. The message is one line, and says how to mend it."""
