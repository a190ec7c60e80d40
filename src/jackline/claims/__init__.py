"""Does a closing message say what the record shows? `wording` finds claims, `evidence` keeps the facts."""
