"""From users' files to tagged sentences."""
