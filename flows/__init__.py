"""Prefect flows: which stage feeds which."""

import os

NO_TELEMETRY = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}

# Prefect reports its own import, so this must come before any flow's module does.
os.environ.setdefault("DO_NOT_TRACK", "1")
