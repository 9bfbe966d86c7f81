import mingci
from mingci.report.annotated import _runs


def test_the_page_is_the_whole_text_with_its_metaphors_marked(tmp_path, browse):
    text = '😀<script>window.ran=1</script>他們加入就業大軍。\n"铁路桥梁" & 友谊的桥梁'
    (path := tmp_path / "<b>'.txt").write_text(text, "utf-8")
    (marked := tmp_path / "a.html").write_text(
        mingci.highlight(path, workspace=tmp_path / "none"), "utf-8"
    )
    page = browse(marked)
    assert page.locator(".text").text_content() == text
    assert page.locator("mark").all_text_contents() == ["就業大軍", "友谊的桥梁"]
    assert page.locator("h2 small").text_content() == path.name
    assert page.evaluate("document.scripts.length") == 0


def test_overlapping_marks_repeat_no_text():
    marks = [{"start": 10, "end": 14}, {"start": 11, "end": 13}, {"start": 12, "end": 16}]
    assert [text for text, mark in _runs("金融风暴中心。", 10, marks) if text] == [
        "金融风暴",
        "中心",
        "。",
    ]
