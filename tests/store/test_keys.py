import pyarrow as pa

from mingci.store.keys import code_digest, digest
from mingci.store.outputs import Output


def test_a_file_counts_by_its_content(tmp_path):
    first, second = tmp_path / "a", tmp_path / "b"
    for path in (first, second):
        path.write_text("知识海洋", "utf-8")
    assert digest(first) == digest(second)
    second.write_text("知识沙漠", "utf-8")
    assert digest(first) != digest(second)


def test_an_output_counts_by_its_key_and_not_its_place(tmp_path):
    here, there = Output(tmp_path / "a", "key", 1), Output(tmp_path / "b", "key", 1)
    assert digest([here]) == digest([there]) != digest([Output(tmp_path / "a", "other", 1)])


def test_order_matters_in_lists_and_tables_but_not_among_arguments():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1})
    assert digest(["知识", "海洋"]) != digest(["海洋", "知识"]) != digest(["海洋知识"])
    assert digest(pa.table({"a": [1, 2]})) != digest(pa.table({"a": [2, 1]}))


def test_a_stages_code_includes_the_functions_that_it_calls(tmp_path):
    def stage_calling(body):
        source = f"def stage():\n    return inner()\n\ndef inner():\n    return {body}\n"
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.py"
        path.write_text(source)
        module = {"__name__": "stages"}
        exec(compile(source, path, "exec"), module)
        return code_digest(module["stage"])

    assert stage_calling(1) == stage_calling(1) != stage_calling(2)
