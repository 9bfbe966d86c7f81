"""Corpus files of every format as tables of documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Ints, offsets, starts_run
from mingci.corpus.archives import ARCHIVE_SUFFIXES, unpack
from mingci.corpus.documents import DOCUMENTS
from mingci.corpus.files import HTML_SUFFIXES, MARKDOWN_SUFFIXES, CorpusFile
from mingci.corpus.markup import Article, read_docx, read_html, read_markdown
from mingci.corpus.tagged import Tagged, is_conllu, is_tagged, read_conllu, read_tagged
from mingci.tables.cells import is_filled, strip, text_column
from mingci.tables.headers import Layout
from mingci.tables.reading import TABLE_SUFFIXES, Rows, read_batches
from mingci.tables.streams import (
    as_text,
    check_unpacking,
    naming,
    read_lines,
    suffix_of,
)

TABLE_BYTES = 4 << 20
MAX_DOCUMENT_CHARACTERS = 1 << 26

_HEAD_CHARACTERS = 10_000
_TEXT_HEADERS = (
    "content body article sentence paragraph review comment "
    "正文 文本 内容 內容 全文 文章 句子 段落 评论 評論"
)
_LAYOUT = Layout(
    {
        "text": _TEXT_HEADERS.split(),
        "id": ["doc_id", "document_id", "编号", "編號", "序号", "序號"],
        "title": ["headline", "标题", "標題", "题目", "題目"],
    },
    needs=[["text"]],
    bare=["text"],
)


class _Document(NamedTuple):
    """A file that is one document. It waits to be packed with others, as a table costs more."""

    source: str
    id: str
    title: str | None
    text: str
    metadata: Sequence[tuple[str, str]]

    @property
    def nbytes(self) -> int:
        return len(self.text) * (1 if self.text.isascii() else 3)


_Pieces = Iterator[pa.Table | _Document]


def read_documents(files: Sequence[CorpusFile], skipped: Counter[str]) -> Iterator[pa.Table]:
    """The files' documents in order, a few megabytes to a table. Skips are added to `skipped`."""
    waiting: list[pa.Table] = []
    size = 0
    for table in _as_tables(_read_files(files, skipped)):
        for part in _cut(table):
            if waiting and size + part.nbytes > TABLE_BYTES:
                yield pa.concat_tables(waiting).combine_chunks()
                waiting, size = [], 0
            waiting.append(part)
            size += part.nbytes
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()


def _as_tables(pieces: _Pieces) -> Iterator[pa.Table]:
    documents: list[_Document] = []
    size = 0
    for piece in pieces:
        if isinstance(piece, _Document):
            documents.append(piece)
            size += piece.nbytes
            if size < TABLE_BYTES:
                continue
        if documents:
            yield _pack(documents)
            documents, size = [], 0
        if not isinstance(piece, _Document):
            yield piece
    if documents:
        yield _pack(documents)


def _pack(documents: Sequence[_Document]) -> pa.Table:
    return _documents(**dict(zip(_Document._fields, zip(*documents, strict=True), strict=True)))


def _cut(table: pa.Table) -> Iterable[pa.Table]:
    places = offsets(pc.binary_length(table["text"]).to_numpy())[:-1] // TABLE_BYTES
    starts = np.flatnonzero(starts_run(places)).tolist()
    return (table[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))


def _read_files(files: Sequence[CorpusFile], skipped: Counter[str]) -> _Pieces:
    for file in files:
        outer = suffix_of(file.name)
        size = 0
        with naming(file.path), file.path.open("rb") as packed:
            for stream, name, suffix in unpack(packed, file.name, outer, skipped):
                with naming(f"{file.path}{name.removeprefix(file.name)}"):
                    for piece in _read(stream, name, suffix, skipped):
                        if outer in ARCHIVE_SUFFIXES:
                            # Each archive is within the limit alone; nested ones multiply.
                            size += piece.nbytes
                            check_unpacking(size, file.size)
                        yield piece


def _read(stream: IO[bytes], name: str, suffix: str, skipped: Counter[str]) -> _Pieces:
    if suffix in TABLE_SUFFIXES:
        for rows in read_batches(stream, suffix, _LAYOUT, skipped):
            yield _from_rows(rows, name, skipped)
    elif suffix == ".docx":
        yield from _from_articles([read_docx(stream)], name, skipped)
    else:
        with as_text(stream) as text:
            yield from _read_text(text, name, suffix, skipped)


def _read_text(text: TextIO, name: str, suffix: str, skipped: Counter[str]) -> _Pieces:
    head = text.read(_HEAD_CHARACTERS)
    text.seek(0)
    if suffix == ".conllu" or is_conllu(head):
        yield from (_from_tagged(tagged, name) for tagged in read_conllu(text))
    elif suffix not in HTML_SUFFIXES and is_tagged(head):
        yield from (_from_tagged(tagged, name) for tagged in read_tagged(text, skipped))
    else:
        is_whole = len(head) < _HEAD_CHARACTERS
        parts = [head] if is_whole else iter(lambda: read_lines(text, MAX_DOCUMENT_CHARACTERS), "")
        if suffix in HTML_SUFFIXES:
            yield from _from_articles(map(read_html, parts), name, skipped)
        elif suffix in MARKDOWN_SUFFIXES:
            yield from _from_articles(map(read_markdown, parts), name, skipped)
        else:
            yield from _from_articles(map(Article, parts), name, skipped)


def _from_articles(articles: Iterable[Article], name: str, skipped: Counter[str]) -> _Pieces:
    is_empty = True
    for number, (text, title, metadata) in enumerate(articles, 1):
        if text and not text.isspace():
            is_empty = False
            identifier = name if number == 1 else f"{name}#{number}"
            title = title or PurePosixPath(name.removesuffix(".gz")).stem
            yield _Document(name, identifier, title, text, metadata)
    skipped.update(["empty documents"] * is_empty)


def _from_tagged(tagged: Tagged, name: str) -> pa.Table:
    return _documents(
        source=pa.repeat(name, len(tagged.texts)),
        id=_ids(tagged.ids, name, tagged.numbers),
        text=tagged.texts,
        token_starts=tagged.token_starts,
        tags=tagged.tags,
    )


def _from_rows(rows: Rows, name: str, skipped: Counter[str]) -> pa.Table:
    texts = rows.table["text"]
    if texts.type == pa.list_(pa.string()):
        texts = pc.binary_join(texts, "\n")
    texts = text_column(texts)
    rows = Rows(rows.table.drop_columns("text").append_column("text", texts), rows.numbers)
    table, numbers = rows.keep(is_filled(texts), skipped, "rows with no text")
    own = [key for key in _LAYOUT.columns if key in table.column_names]
    others = table.drop_columns(own).flatten()

    def field(key: str) -> pa.Array:
        if key not in own:
            return pa.nulls(len(table), pa.string())
        return _trimmed(table[key])

    return _documents(
        source=pa.repeat(name, len(table)),
        id=_ids(field("id"), name, numbers),
        title=field("title"),
        text=table["text"],
        metadata=_metadata(others) if others.num_columns else None,
    )


def _trimmed(column: pa.ChunkedArray) -> pa.Array:
    """Text without surrounding space, and null where that leaves nothing."""
    cells = strip(text_column(column))
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _ids(given: pa.Array, name: str, numbers: Ints) -> pa.Array:
    """The file's own ids, and `name:row` where it has none."""
    if not given.null_count:
        return given
    made = pc.binary_join_element_wise(name, pa.array(numbers).cast(pa.string()), ":")
    return pc.coalesce(given, made)


def _metadata(table: pa.Table) -> pa.Array:
    """Each row's filled cells, by column name."""
    values = pa.concat_arrays(list(map(_trimmed, table.columns)))
    has_value = values.is_valid().to_numpy(zero_copy_only=False)
    has_value = has_value.reshape(table.num_columns, len(table)).T
    rows, places = np.nonzero(has_value)
    return pa.MapArray.from_arrays(
        offsets(has_value.sum(axis=1)).astype(np.int32),
        pa.array([key.strip() for key in table.column_names]).take(places),
        values.take(places * len(table) + rows),
    )


def _documents(**columns: Any) -> pa.Table:
    length = len(columns["text"])
    if columns.get("metadata") is None:
        nothing = pa.array([], pa.string())
        columns["metadata"] = pa.MapArray.from_arrays(
            np.zeros(length + 1, np.int32), nothing, nothing
        )
    absent = {f.name: pa.nulls(length, f.type) for f in DOCUMENTS if f.name not in columns}
    return pa.table(columns | absent, schema=DOCUMENTS)
