"""What Scrapy's components share: a request's record and outcome, skips, workers and private APIs."""
