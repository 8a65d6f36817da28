"""Named contests that come again: their list, their editions, and the office's changes to them."""
