"""A few positions that stand for many."""


def spaced_by_rank(count: int, most: int) -> list[int]:
    """At most `most` positions among `count`, evenly spread, both ends included."""
    if count <= most:
        return list(range(count))
    return [round(step * (count - 1) / (most - 1)) for step in range(most)]
