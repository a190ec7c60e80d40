"""What the person asked for and forbade, read from prompts and instruction files. English only, and no model."""
