"""The frozen types and their JSON, the metrics and the settings."""
