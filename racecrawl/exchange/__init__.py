"""What comes in and goes out as files or messages: sheets, exports, calendars and digests."""
