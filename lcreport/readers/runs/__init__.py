"""Tables and trackers' series to training runs."""
