"""Reading a training run."""
