"""Metaphorical noun phrases (Fu, Wang and Cao, 2018)."""
