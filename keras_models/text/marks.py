"""The control characters that mark links in a text. The tokeniser keeps each as a token."""

LINK_START, LINK_END = "\x02", "\x03"
CONTROL_CODES = bytes(range(9))
CONTROL = f"[{CONTROL_CODES.decode()}]"
"""A pattern for the characters that are reserved as marks. A user's own become spaces."""
