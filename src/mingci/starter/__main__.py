"""Rebuild the package's starter model, and with --lexicon its lexicon, from a large corpus."""

from argparse import ArgumentParser
from pathlib import Path

import mingci
from mingci.lexicon import LEXICON
from mingci.metaphor.labels import STARTER_SOURCES
from mingci.metaphor.models import STARTER_MODEL, save_model
from mingci.search.saved import SavedCorpus
from mingci.settings import load_settings
from mingci.starter.labels import choose_source_words, training_labels
from mingci.starter.model import train_starter
from mingci.store.workspace import Workspace


def main() -> None:
    parser = ArgumentParser("python -m mingci.starter", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--lexicon", action="store_true", help="needs the extra `starter`")
    arguments = parser.parse_args()
    workspace = Workspace.open(load_settings(workspace=arguments.workspace).workspace)
    run = mingci.index(corpus=arguments.corpus, workspace=workspace.root)
    corpus = SavedCorpus.of_run(workspace, run).open()
    if arguments.lexicon:
        from mingci.starter.encoder import encode
        from mingci.starter.lexicon import build_lexicon

        build_lexicon(corpus, encode).save(LEXICON)
    labels = training_labels()
    save_model(train_starter(corpus, labels), STARTER_MODEL)
    STARTER_SOURCES.write_text("\n".join([*choose_source_words(labels), ""]), "utf-8")


if __name__ == "__main__":
    main()
