"""The tables that users bring: phrases, edges, labels, nouns, words and attributes."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mingci.errors import MingciError
from mingci.tables.cells import is_filled, strip, text_column
from mingci.tables.headers import Layout, spelling
from mingci.tables.reading import Rows, display_name, read_table

logger = logging.getLogger(__name__)

HEADERS = {
    "phrase": "phrases 短语 短語 词组 詞組 片語 名词短语 名詞短語",
    "source_word": "source_words head head_word 源域词 源域詞 源域 喻体 喻體 中心词 中心詞",
    "label": "labels is_metaphor 标签 標籤 標簽 标注 標註 標注 是否隐喻 是否隱喻",
    "sentence": "sentences 句子 例句",
    "child": "hyponym 下位词 下位詞 子类 子類 子节点 子節點 子概念",
    "parent": "hypernym 上位词 上位詞 父类 父類 父节点 父節點 父概念",
    "noun": "nouns 名词 名詞 word 词语 詞語 词 詞",
    "class": "category 类别 類別 类 類 分类 分類",
    "attribute": "attributes 属性 屬性 属性词 屬性詞",
    "measure_word": "measure_words measure classifier 量词 量詞",
}
_LABEL_SPELLINGS = {
    "metaphor": "1 1.0 true t yes y m metaphorical 是 隐喻 隱喻 比喻",
    "literal": "0 0.0 false f no n l non-metaphor not-metaphor non-metaphorical "
    "否 不是 非隐喻 非隱喻 非比喻 字面 字面义 字面義 本义 本義",
    "name": "proper-name proper-noun 专名 專名 专有名词 專有名詞 名称 名稱",
    "invalid": "无效 無效 非短语 非短語",
}
_LABELS = {
    form: label
    for label, forms in _LABEL_SPELLINGS.items()
    for form in map(spelling, [label, *forms.split()])
}


def layout_of(*names: str, needs: Sequence[Sequence[str]], bare: Sequence[str] = ()) -> Layout:
    """A layout of these columns, with the usual spellings of those that mingci knows."""
    return Layout({name: HEADERS.get(name, "").split() for name in names}, needs, bare)


def read_columns(path: Path, layout: Layout, *, filled: Sequence[str] = ()) -> Rows:
    """A table whose recognised columns are renamed, text and stripped; the rest are untouched.

    Rows with nothing in one of the `filled` columns are skipped. Every skip is logged.
    """
    skipped: Counter[str] = Counter()
    table, numbers = read_table(path, layout, skipped)
    for place, name in enumerate(table.column_names):
        if name in layout.columns:
            table = table.set_column(place, name, strip(text_column(table[name])))
    rows = Rows(table, numbers)
    for name in filled:
        rows = rows.keep(is_filled(rows.table[name]), skipped, f"rows with no {name}")
    if skipped:
        counts = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
        logger.info("Skipped in %s: %s", display_name(path), counts)
    return rows


def canonical_labels(rows: Rows, column: str, path: Path) -> pa.Array:
    """The column as metaphor, literal, name or invalid. Empty cells stay empty."""
    typed = text_column(rows.table[column]).dictionary_encode()
    forms = typed.dictionary.to_pylist()
    # The sign is kept because -1 is not 1.
    labels = [
        None if form[:1] == "-" else _LABELS.get(spelling(form)) if form else "" for form in forms
    ]
    if None in labels:
        unknown = labels.index(None)
        number = rows.numbers[pc.index(typed.indices, unknown).as_py()]
        raise MingciError(
            f"Row {number} of {display_name(path)} has the unknown label {forms[unknown][:40]!r}. "
            "Use metaphor, literal, name or invalid (or 1/0, 是/否, 隐喻/非隐喻)."
        )
    return pa.array(labels, pa.string()).take(typed.indices)


def read_phrases(path: Path) -> pa.Table:
    """`phrase`, or else `child` and `parent`; optionally `source_word` and `sentence`."""
    layout = layout_of(
        *("phrase", "child", "parent", "source_word", "sentence"),
        needs=[["phrase"], ["child", "parent"]],
        bare=["phrase"],
    )
    return read_columns(path, layout).table


def read_labels(path: Path) -> pa.Table:
    """`phrase` and a canonical `label`; optionally `source_word` and `sentence`."""
    both = ["phrase", "label"]
    layout = layout_of(*both, "source_word", "sentence", needs=[both], bare=both)
    rows = read_columns(path, layout, filled=both)
    place = rows.table.column_names.index("label")
    return rows.table.set_column(place, "label", canonical_labels(rows, "label", path))


def read_nouns(path: Path) -> pa.Table:
    """`noun`, and optionally `class`."""
    layout = layout_of("noun", "class", needs=[["noun"]], bare=["noun", "class"])
    return read_columns(path, layout, filled=["noun"]).table


def read_words(path: Path) -> list[str]:
    """Source words or a user dictionary, in order and each once."""
    headers = f"words source_word {HEADERS['source_word']} noun {HEADERS['noun']}".split()
    layout = Layout({"word": headers}, [["word"]], ["word", "frequency", "tag"])
    entries = read_columns(path, layout, filled=["word"]).table["word"].to_pylist()
    # jieba's dictionaries have lines of "word frequency tag", either of the last two optional.
    return list(
        dict.fromkeys(
            re.sub(r"( +\d+ +[a-zA-Z]+| +\d+| +[a-z]+)$", "", " ".join(entry.split()))
            for entry in entries
        )
    )


def read_attributes(path: Path) -> pa.Table:
    """`source_word` and `attribute`."""
    return _read_pairs(path, "source_word", "attribute")


def read_measure_words(path: Path) -> pa.Table:
    """`noun` and `measure_word`."""
    return _read_pairs(path, "noun", "measure_word")


def _read_pairs(path: Path, *names: str) -> pa.Table:
    return read_columns(path, layout_of(*names, needs=[names], bare=names), filled=names).table
