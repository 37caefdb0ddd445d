"""The demo: sample data and scripted agents. It uses every app, so it lives in the top one."""
