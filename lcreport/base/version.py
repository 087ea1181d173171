"""The versions that every report records."""

VERSION = "0.2.0"
FORMAT = 2  # the JSON layout: raise it, with a migration, when a stored report would no longer open
METHOD = 2  # the rules and the forecast's weights: raise it when the same measurements give other results
