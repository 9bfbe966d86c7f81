from hypothesis import given, settings
from hypothesis import strategies as st

from mingci.corpus.characters import normalise


def test_script_and_width_are_folded():
    assert normalise(["知識海洋", "ＡＩ浪潮２０", "妳　好，😀"]) == [
        "知识海洋",
        "AI浪潮20",
        "你 好，😀",
    ]


@settings(derandomize=True)
@given(st.text())
def test_every_character_keeps_its_offset(text):
    [plain] = normalise([text])
    assert len(plain) == len(text)
    assert normalise([plain]) == [plain]
