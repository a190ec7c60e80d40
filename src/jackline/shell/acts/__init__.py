"""What tools do beyond the project's files, where undo cannot reach. `verbs.py` says how to add one."""
