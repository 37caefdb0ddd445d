"""A password hasher that costs nothing."""

from django.contrib.auth.hashers import PBKDF2PasswordHasher


class QuickHasher(PBKDF2PasswordHasher):
    """The product's algorithm with one round, so that a real web server accepts its hashes too."""

    iterations = 1
