"""The root of the HTTP API, and what each app's routes are built from."""

PREFIX = "/api/v1/"
