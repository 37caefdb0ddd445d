"""Mail, attachment scans, the email facade and the trigger that resolves mail."""
