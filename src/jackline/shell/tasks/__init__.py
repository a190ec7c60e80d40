"""Readers of task files: from a task's name to the shell text that it runs."""
