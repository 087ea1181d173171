"""What the card of each kind of curve holds."""
