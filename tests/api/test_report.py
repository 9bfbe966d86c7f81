import pytest

import mingci


def test_the_stage_is_cached_and_puts_the_page_back(articles_run, corrigible):
    page = (corrigible / "report.html").read_bytes()
    assert mingci.write_report(corrigible / "copy.html", workspace=corrigible).read_bytes() == page
    (corrigible / "report.html").unlink()
    record = mingci.run(corpus=articles_run.parent / "corpus", workspace=corrigible)
    assert record.stages["report"].state == "cached"
    assert (corrigible / "report.html").read_bytes() == page


def test_before_a_run_it_says_what_to_do(tmp_path):
    with pytest.raises(mingci.MingciError, match="start with `mingci run`"):
        mingci.write_report(workspace=tmp_path)
