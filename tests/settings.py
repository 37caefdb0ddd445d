"""The product's settings on a temporary home, cut off from the servers that the user's environment names."""

from tests.support.homes import enter_temporary_home

enter_temporary_home()

from synedre.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["tests.support.hashers.QuickHasher"]
