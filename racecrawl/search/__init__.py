"""Search as students type: a query becomes terms, which are looked for in texts. No database or clock."""
