import os

import pytest

from mingci.corpus.files import default_corpus, find_files
from mingci.errors import MingciError


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes("海洋".encode())


def test_files_are_sorted_named_once_and_the_rest_counted(tmp_path):
    news = tmp_path / "news"
    make(news, "b.TXT", "2024/a.md", "c.jsonl.gz", "photo.jpg", ".git/x.txt", "~$a.docx")
    make(news, "workspace/a.parquet")
    (news / "empty.txt").touch()
    (news / "loop").symlink_to(news)
    os.mkfifo(news / "pipe.txt")
    files, skipped = find_files([news / "b.TXT", news], exclude=news / "workspace")
    assert [file.name for file in files] == ["news/2024/a.md", "news/b.TXT", "news/c.jsonl.gz"]
    assert (files[1].path, files[1].size) == (news / "b.TXT", 6)
    assert skipped == {
        "hidden files": 2,
        "empty files": 1,
        "files given twice": 1,
        "files of an unknown type (.jpg)": 1,
        "pipes and devices": 1,
    }


def test_folders_of_one_name_are_told_apart(tmp_path):
    make(tmp_path, "2020/news/a.txt", "2021/news/a.txt")
    files, _ = find_files([tmp_path / "2021/news", tmp_path / "2020/news"])
    assert [file.name for file in files] == ["2020/news/a.txt", "2021/news/a.txt"]


def test_a_named_file_is_taken_whatever_its_suffix(tmp_path):
    make(tmp_path, "news.dat")
    assert find_files([tmp_path / "news.dat"])[0][0].name == "news.dat"


def test_a_missing_path_and_an_empty_folder(tmp_path):
    make(tmp_path, "a.pdf")
    with pytest.raises(MingciError, match=r"no file or folder .*absent"):
        find_files([tmp_path / "absent"])
    with pytest.raises(MingciError, match=r"nothing to read .*\(\.pdf\): 1"):
        find_files([tmp_path])


def test_the_default_corpus_is_installed():
    files, _ = find_files(default_corpus())
    assert [file.name for file in files] == ["199801.txt", "neg.txt", "pos.txt"]
