"""Fixtures that several test files share."""

from user_files import project  # noqa: F401
