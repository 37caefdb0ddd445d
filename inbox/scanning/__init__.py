"""Attachments go through ClamAV before anyone reads them."""
