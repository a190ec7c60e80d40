"""Files over time: what changed, who changed it, and how to bring it back."""
