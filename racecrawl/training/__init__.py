"""Learns the reader's weights from labels, and scores them on what was left out."""
