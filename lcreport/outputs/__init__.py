"""A report as files: HTML, PDF, JSON, Markdown, charts and a site."""
