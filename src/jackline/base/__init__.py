"""Plumbing that knows nothing of agents: errors, text, paths, files, git and SQLite."""
