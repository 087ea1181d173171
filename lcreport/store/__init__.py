"""Opening, checking and migrating stored reports."""
