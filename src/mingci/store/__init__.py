"""The workspace: stage keys, cached tables, manifests and the DuckDB catalogue."""
