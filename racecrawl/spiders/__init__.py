"""Spiders: `base` holds what they share, and every other file is named after its spider."""
