from base64 import b64decode
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from mingci.tasks.artifacts import bar_chart, fenced

AWKWARD = '=1 <script>"知识"</script> & **海洋**\n```\n![图](x.png)'


def test_text_stays_text_in_markdown():
    [block] = MarkdownIt().parse(fenced(AWKWARD))
    assert (block.type, block.content) == ("fence", AWKWARD + "\n")


def test_text_stays_text_in_a_plot():
    svg = ElementTree.fromstring(b64decode(bar_chart({AWKWARD: 4, "大军": 1}).partition(",")[2]))
    assert list(svg.itertext()) == [AWKWARD, "4", "大军", "1"]
    assert [bar.get("width") for bar in svg.findall("{*}g/{*}rect")] == ["400.0", "100.0"]
