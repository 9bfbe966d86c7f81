"""Model files: typed MessagePack with numpy's own array format inside, and no pickle."""

import io
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mingci.errors import MingciError
from mingci.metaphor.full import FullModel
from mingci.metaphor.paper import PaperModel
from mingci.resources import RESOURCES

Model = FullModel | PaperModel

MODEL_FORMAT = 1
MODEL_FILE = "model.msgpack"
STARTER_MODEL = RESOURCES / "starter.msgpack"
_DENSE, _SPARSE = 1, 2


class _File(msgspec.Struct):
    format_version: int
    model: msgspec.Raw


def save_model(model: Model, path: Path) -> None:
    body = msgspec.Raw(msgspec.msgpack.encode(model, enc_hook=_pack_array))
    path.write_bytes(msgspec.msgpack.encode(_File(MODEL_FORMAT, body)))


def load_model(path: Path) -> Model:
    try:
        file = msgspec.msgpack.decode(path.read_bytes(), type=_File)
        if file.format_version > MODEL_FORMAT:
            raise MingciError(
                f"{path} has format {file.format_version}; upgrade mingci to read it."
            )
        model: Model = msgspec.msgpack.decode(file.model, type=Model, ext_hook=_unpack_array)
    except (OSError, msgspec.DecodeError):
        raise MingciError(f"{path} is missing or damaged; repeat `mingci run`.") from None
    return model


@cache
def starter_model() -> FullModel:
    model = load_model(STARTER_MODEL)
    assert isinstance(model, FullModel)
    return model


def _pack_array(array: Any) -> msgspec.msgpack.Ext:
    buffer = io.BytesIO()
    if isinstance(array, np.ndarray):
        np.save(buffer, array, allow_pickle=False)
        return msgspec.msgpack.Ext(_DENSE, buffer.getvalue())
    from scipy import sparse

    sparse.save_npz(buffer, array)
    return msgspec.msgpack.Ext(_SPARSE, buffer.getvalue())


def _unpack_array(code: int, data: memoryview) -> Any:
    if code == _DENSE:
        return np.load(io.BytesIO(data), allow_pickle=False)
    from scipy import sparse

    return sparse.load_npz(io.BytesIO(data))
