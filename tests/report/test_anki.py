import pyarrow as pa

from mingci.report.anki import anki_cards
from mingci.search.saved import SavedCorpus
from mingci.store.workspace import Workspace


def test_a_card_is_one_line_of_escaped_text_with_listed_measure_words_first(articles_run):
    noun = '<b>"\t桥'
    counts = pa.table(
        {
            "noun": [noun] * 2,
            "measure_word": ["种", "座"],
            "count": [9, 1],
            "is_listed": [False, True],
        }
    )
    pairs = pa.table({"noun": [noun], "measure_word": ["座"], "phrase": ["他们加入"]})
    cards = anki_cards([noun, "空气"], counts, pairs, SavedCorpus.latest(Workspace(articles_run)))
    assert cards.splitlines()[3:] == [
        "一（　）&lt;b&gt;&quot; 桥\t<b>座</b> 😀他們加入就業大軍&lt;script&gt;。<br><b>种</b>"
    ]
