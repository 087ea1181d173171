"""From what was read to models: identity, the lead metric, direction, scale and targets."""
