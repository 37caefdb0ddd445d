"""Reads. Nothing here writes or asks who is acting."""
