"""Join an article's pages, extract, read its files, fetch pictures, store. Other items pass through untouched."""
