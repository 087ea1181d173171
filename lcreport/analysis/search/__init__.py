"""Read a search: which settings won, which matter, and whether to go on."""
