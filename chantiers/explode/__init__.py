"""Auto-explode: from a finished discovery to implementation travaux that await an operator."""
