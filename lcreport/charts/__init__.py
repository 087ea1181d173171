"""A chart is a scene of positioned marks that carry a role; `svg` draws any scene."""
