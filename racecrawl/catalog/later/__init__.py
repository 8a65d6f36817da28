"""Later notices and rounds: which contest each concerns, and what it changes there."""
