"""The programs that `synedre up` runs: private PostgreSQL and Redis, the web server, the workers and beat."""
