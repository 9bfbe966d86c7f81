"""The one record that every corpus reader gives."""

import pyarrow as pa

DOCUMENTS = pa.schema(
    [
        ("source", pa.string()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("text", pa.large_string()),
        ("metadata", pa.map_(pa.string(), pa.string())),
        # Both null unless the file came tagged: where each token starts in the text, and its tag.
        ("token_starts", pa.list_(pa.int32())),
        ("tags", pa.list_(pa.string())),
    ]
)
