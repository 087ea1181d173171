"""The PDF: tagged and archival, with its own data inside."""
