"""What the cascades ask of QA."""

from chantiers.models import QaRun, Travail


def request_review(travail: Travail) -> None:
    QaRun.objects.get_or_create(travail=travail, status="pending")
