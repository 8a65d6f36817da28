"""Whether two notices speak of one contest. No database or clock."""
