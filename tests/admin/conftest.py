"""Logged-in clients, and ways to use a page as a browser does."""

import pytest
from django.contrib.auth.models import Group
from django.test import Client


@pytest.fixture
def member_of(db, django_user_model):
    def log_in(group, name):
        user = django_user_model.objects.create_user(name, password="a long password", is_staff=True)
        user.groups.set(Group.objects.filter(name=group))
        client = Client()
        client.force_login(user)
        return client

    return log_in


@pytest.fixture
def operator(member_of):
    return member_of("Operators", "olive")


@pytest.fixture
def viewer(member_of):
    return member_of("Viewers", "victor")
