"""From notices to contests."""
