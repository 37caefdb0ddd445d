"""The QA gate on a travail, and the preprod test plan of a chantier."""
