"""What the public sees of a contest, and what may change that unread."""
