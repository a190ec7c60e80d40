"""One session: who acts, and its state as typed folds over its records."""
