"""Look-ups read what an earlier release stored. If one of these fails, the format has changed:
raise its version, and make the old one open."""

import xxhash

from mingci.corpus.characters import encode
from mingci.lexicon import LEXICON
from mingci.metaphor.models import MODEL_FORMAT, starter_model
from mingci.search.suffixes import build_suffixes
from mingci.store.keys import file_digest
from mingci.store.workspace import FORMAT_VERSION


def test_the_index_format():
    suffixes = build_suffixes(encode("\n知识海洋𠀀a\n"))
    assert (FORMAT_VERSION, xxhash.xxh32_hexdigest(suffixes.tobytes())) == (1, "b7acdf41")


def test_what_a_model_depends_on():
    inputs = len(starter_model().networks[0].first)
    assert (MODEL_FORMAT, inputs, file_digest(LEXICON)[:8]) == (1, 864, "1151f835")
