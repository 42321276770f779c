"""Sort a belt of laboratory samples with an arm that can only reverse a stretch of it."""

__version__ = "1.2.0"
