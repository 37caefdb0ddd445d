"""Fixtures of the inbox's tests."""

import pytest

from chantiers.services import create_with_skeleton


@pytest.fixture
def chantier(transactional_db):
    """The id of an open chantier named `shop-fix`."""
    return create_with_skeleton(
        "shop-fix",
        "Fix the shop",
        first_travail={"codename": "shop-fix-init", "title": "Look"},
        first_taches=[{"title": "Look", "assignee_codename": "developer", "estimated_tokens": 100}],
    )["id_chantier"]


@pytest.fixture
def facade(cli):
    """`facade(id_email, *options)` runs the command with two agents."""

    def run(id_email, *options):
        return cli("chantier_from_email", "--id", id_email, "--agent", "developer", "--agent", "orchestrator", *options)

    return run
