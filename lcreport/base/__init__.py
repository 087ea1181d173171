"""What every other part may use: errors, limits, progress, versions and plurals."""
