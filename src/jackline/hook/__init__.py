"""The way in for harnesses: a hook payload in, an answer out."""
