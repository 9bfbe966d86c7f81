"""The running text of HTML, DOCX and Markdown. A blank line parts paragraphs."""

import re
from html.parser import HTMLParser
from typing import IO, NamedTuple
from xml.etree import ElementTree

from mingci.tables.streams import UnreadableError, open_zip

_UNSEEN = {"script", "style", "template", "noscript", "svg", "rt", "rp"}
_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "dfn", "em", "font", "i"),
    *("ins", "kbd", "mark", "nobr", "q", "rb", "rp", "rt", "ruby", "s", "samp", "small", "span"),
    *("strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr", "script", "style"),
}
_META_NAMES = {
    "author": "author",
    "date": "date",
    "publishdate": "date",
    "article:published_time": "date",
    "source": "outlet",
    "og:site_name": "outlet",
}
_WORD_MARKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# Paragraph settings hold tab stops; the other two repeat text that stands elsewhere.
_WORD_UNSEEN = {"pPr", "Fallback", "moveFrom", "rt"}
_HTML_SPACE = re.compile(r"[ \t\r\n]+")
_FRONT_MATTER = re.compile(r"---\r?\n(.{0,5000}?)\n---\s", re.DOTALL)


class Article(NamedTuple):
    text: str
    title: str | None = None
    metadata: tuple[tuple[str, str], ...] = ()


def read_markdown(text: str) -> Article:
    """The text untouched, so that offsets hold, with the front matter's plain fields."""
    front = _FRONT_MATTER.match(text)
    pairs = re.findall(r"^(\w[\w-]*): +(\S.*?)\s*$", front[1], re.MULTILINE) if front else []
    fields = {key: value.strip("\"'") for key, value in pairs}
    heading = re.search(r"^# +(\S.*)", text[:10_000], re.MULTILINE)
    title = fields.pop("title", heading[1].strip() if heading else None)
    return Article(text, title, tuple(fields.items()))


def read_html(html: str) -> Article:
    page = _Page()
    # Browsers take a marked section for a comment; HTMLParser fails on one it does not know.
    page.feed(html.replace("<![", "<! ["))
    page.close()
    # As in a browser, a line break in the source is a space only between Latin words.
    text = re.sub(r"\x01(?<=[!-~]\x01)\x01*(?=[!-~])", " ", "".join(page.parts)).replace("\x01", "")
    paragraphs = (paragraph.strip() for paragraph in text.split("\0"))
    title = "".join(page.title).strip() or None
    return Article("\n\n".join(filter(None, paragraphs)), title, tuple(page.metadata.items()))


def _soft(space: re.Match[str]) -> str:
    return "\x01" if space[0].strip(" \t") else " "


class _Page(HTMLParser):
    """Gathers text, with U+0000 between blocks and U+0001 for a line break in the source."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.title: list[str] = []
        self.metadata: dict[str, str] = {}
        self._aside: str | None = None
        self._is_preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._aside is None and (tag in _UNSEEN or tag == "title"):
            self._aside = tag
        if tag == "meta":
            fields = dict(attrs)
            name = _META_NAMES.get((fields.get("name") or fields.get("property") or "").lower())
            if name and (content := fields.get("content")):
                self.metadata.setdefault(name, content)
        self._is_preformatted |= tag == "pre"
        if tag not in _INLINE:
            self.parts.append("\n" if tag == "br" else "\0")

    def handle_endtag(self, tag: str) -> None:
        # The end tags of ruby annotations are optional.
        if tag in (self._aside, "ruby"):
            self._aside = None
        self._is_preformatted &= tag != "pre"
        if tag not in _INLINE and tag != "br":
            self.parts.append("\0")

    def handle_data(self, data: str) -> None:
        if self._aside is None:
            self.parts.append(data if self._is_preformatted else _HTML_SPACE.sub(_soft, data))
        elif self._aside == "title":
            self.title.append(data)


def read_docx(stream: IO[bytes]) -> Article:
    """The body with its tables, then the notes. Tracked changes are read as if accepted."""
    archive = open_zip(stream)
    names = archive.namelist()
    bodies = [name for name in names if re.fullmatch(r"word/document\d*\.xml", name)]
    if not bodies:
        raise UnreadableError("it is not a Word document. Save it again as DOCX.")
    notes = [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in names]
    try:
        return Article("".join(_word_text(archive.open(name)) for name in bodies + notes).strip())
    except ElementTree.ParseError as error:
        raise UnreadableError(f"its XML is damaged ({error}). Save it again as DOCX.") from error


def _word_text(xml: IO[bytes]) -> str:
    parts, depth = [], 0
    for event, element in ElementTree.iterparse(xml, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in _WORD_UNSEEN:
            depth += 1 if event == "start" else -1
        elif event == "end":
            if not depth:
                parts.append(element.text or "" if tag == "t" else _WORD_MARKS.get(tag, ""))
            element.clear()
    return "".join(parts)
