"""Signs of pressure: in the wording of a prompt, and in a run that is short of time or budget."""
