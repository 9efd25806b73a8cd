"""What a session says, in its own words: the one summary behind briefs, search results, notes, prompts and pages."""
