"""Verdicts as Label Studio tasks. docs/linguists.md has the matching labelling interface."""

from typing import Any

import msgspec
import pyarrow as pa


def label_studio_tasks(verdicts: pa.Table, sentences: list[str]) -> bytes:
    return msgspec.json.encode(list(map(_task, verdicts.to_pylist(), sentences)))


def _task(verdict: dict[str, Any], sentence: str) -> dict[str, Any]:
    choice = {
        "from_name": "label",
        "to_name": "text",
        "type": "choices",
        "value": {"choices": [verdict["label"]]},
    }
    return {
        "data": {
            "phrase": verdict["phrase"],
            "source_word": verdict["source_word"],
            "text": sentence or verdict["phrase"],
        },
        "predictions": [{"model_version": "mingci", "score": verdict["score"], "result": [choice]}],
    }
