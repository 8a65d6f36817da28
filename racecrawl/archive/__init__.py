"""Mirror folders and WARC files, in and out."""
