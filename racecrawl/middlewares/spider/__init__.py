"""Around the spider's callbacks."""
