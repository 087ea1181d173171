"""Reports that say what learning curves show and what to do next."""
