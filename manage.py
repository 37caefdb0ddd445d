#!/usr/bin/env python
"""The same entry point as the `synedre` command."""

from synedre.cli import run

if __name__ == "__main__":
    run()
