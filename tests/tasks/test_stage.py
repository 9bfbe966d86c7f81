import pyarrow as pa
import pytest

from mingci.errors import MingciError
from mingci.store.keys import code_digest
from mingci.store.outputs import find_outputs
from mingci.tasks.stage import stage

WORDS = pa.schema([("word", pa.string())])


@stage(WORDS)
def words(shards):
    for shard in shards:
        yield pa.table({"word": shard})


def test_equal_shards_get_equal_keys(tmp_path):
    assert words.compute(tmp_path / "a", {"shards": [["海洋"], ["大军", "杀手"]]}) == 3
    words.compute(tmp_path / "b", {"shards": [["海洋"], ["沙漠"]]})
    a, b = find_outputs(tmp_path / "a"), find_outputs(tmp_path / "b")
    assert [x.key == y.key for x, y in zip(a, b, strict=True)] == [True, False]


def test_a_wrong_schema_leaves_the_old_folder_and_no_draft(tmp_path):
    words.compute(tmp_path / "a", {"shards": [["海洋"]]})
    with pytest.raises(TypeError, match="words declares"):
        words.compute(tmp_path / "a", {"shards": [["沙漠"], [1]]})
    [output] = find_outputs(tmp_path / "a")
    assert output.read()["word"].to_pylist() == ["海洋"]
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_another_machine_needs_the_workspace_and_the_same_code(tmp_path):
    folder, arguments = tmp_path / "cache" / "words" / "key", {"shards": [["海洋"]]}
    code = code_digest(words.function)
    with pytest.raises(MingciError, match="mount the workspace"):
        words.compute_elsewhere(code, folder, arguments)
    (tmp_path / "cache").mkdir()
    with pytest.raises(MingciError, match="another version"):
        words.compute_elsewhere("other", folder, arguments)
    assert words.compute_elsewhere(code, folder, arguments) == 1
