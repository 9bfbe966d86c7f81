"""Noun concepts from measure words (Wang and Yu, 2014)."""
