"""What runs on an agent's machine. It talks to the API, and needs no settings, database or home."""
