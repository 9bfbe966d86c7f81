import json
import re

from playwright.sync_api import expect

import mingci


def phrases(page, view="#verdict-table"):
    return page.locator(f"{view} tbody td:first-child")


def test_search_and_filters(articles_run, browse):
    page = browse(articles_run / "report.html")
    expect(phrases(page).first).to_have_text("就业大军")
    page.fill("#query", "铁路")
    expect(page.locator("#found")).to_have_text("0 phrases; the filters hide 1 more")
    page.select_option("#label", "")
    expect(phrases(page)).to_have_text(["铁路桥梁"])
    expect(page.locator("#verdict-table .line")).to_have_text("铁路桥梁昨天通车。")
    page.fill("#query", "")
    page.select_option("#order", "score")
    scores = page.locator("#verdict-table td:nth-child(4)").all_inner_texts()
    assert scores == sorted(scores, reverse=True)


def test_a_source_word_opens_on_its_clusters(articles_run, browse):
    page = browse(articles_run / "report.html")
    page.click("nav >> text=Source words")
    page.click("#source-table >> a:text-is('桥梁')")
    expect(page.locator(".cluster").first).to_contain_text("木头桥梁")
    expect(page.locator(".cluster").first).not_to_contain_text("友谊的桥梁")
    expect(page.locator(".cluster").last).to_contain_text("它是友谊的桥梁。")


def test_rates_have_denominators_and_methods_have_versions(articles_run, browse):
    page = browse(articles_run / "report.html")
    page.click("nav >> text=Rates")
    page.select_option("#by", "outlet")
    cells = page.locator("#rate-table tr", has_text="晨报").locator("td")
    expect(cells).to_have_text(["晨报", "2", "11", "2", "1818.2", ""])
    page.click("nav >> text=Methods")
    expect(page.locator("#methods-view tr", has_text="cluster_threshold")).to_contain_text("0.25")
    expect(page.locator("#methods-view tr", has_text="rjieba")).to_be_visible()


def test_markup_in_names_metadata_and_sentences_stays_text(articles_run, browse):
    page = browse(articles_run / "report.html")
    row = page.locator("#verdict-table tbody tr").first
    row.locator("summary").click()
    for text in ("就業大軍<script>。", "=1+1 <script>'\".jsonl", "<img src=x", "</script>"):
        expect(row).to_contain_text(text)
    page.click("nav >> text=Rates")
    page.select_option("#by", "outlet")
    expect(page.locator("#rate-table")).to_contain_text('=cmd|"</script><script>window.ran=1')
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        2,
        0,
    ]


def test_corrections_show(corrigible, browse):
    (sheet := corrigible / "li.csv").write_text("phrase,label\n铁路桥梁,1\n", "utf-8")
    mingci.import_review(sheet, workspace=corrigible)
    page = browse(corrigible / "report.html")
    page.select_option("#certainty", "corrected")
    expect(phrases(page)).to_have_text(["铁路桥梁"])


def test_200_000_phrases_draw_one_page_at_a_time(articles_run, tmp_path, browse):
    html = (articles_run / "report.html").read_text("utf-8")
    [text] = re.findall('id="data">(.*?)</script>', html)
    data = json.loads(text)
    for name in ("sourceWord", "label", "score", "certainty", "occurrences", "cluster"):
        data[name] += data[name][:1] * 200_000
    data["phrase"] += [f"第{number}大军" for number in range(200_000)]
    grown = json.dumps(data).replace("<", r"\u003c")
    (path := tmp_path / "large.html").write_text(html.replace(text, grown), "utf-8")
    page = browse(path)
    expect(phrases(page)).to_have_count(100)
    page.click("#verdict-table button")
    expect(phrases(page)).to_have_count(200)
    page.fill("#query", "第199999")
    expect(phrases(page)).to_have_text(["第199999大军"])
    page.click("#verdict-table a")
    expect(page.locator("#source-view")).to_contain_text("200,001 phrases")
    assert page.locator("#source-view tr").count() < 300
