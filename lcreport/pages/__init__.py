"""View data for each part of a page, which the templates only print."""
