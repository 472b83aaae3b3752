"""Builds the adapter against a user's Mesa, and keeps it up to date."""


class Failure(Exception):
    """Something that the user must put right; its text is the whole message."""
