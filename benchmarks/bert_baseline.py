"""Fine-tune bert-base-chinese on the train split and report metaphor F1 on dev.

    pip install -e '.[starter]'
    python benchmarks/bert_baseline.py SHARED [--context 8]

The top six layers are trained for three epochs. With --context, the phrase is read with that many
characters of its sentence on either side.
"""

import argparse
import csv
import random
from itertools import groupby
from pathlib import Path

import torch
from sklearn.metrics import f1_score
from transformers import AutoModel, AutoTokenizer

MODEL = "google-bert/bert-base-chinese"
FROZEN_LAYERS = 6
EPOCHS = 3
BATCH = 32


def encode(row: dict[str, str], tokenizer: AutoTokenizer, context: int) -> list[list[int]]:
    """Token ids, and for each token 1 in the modifier, 2 in the source word, and else 0."""
    before, _, after = row["sentence"].partition(row["phrase"])
    modifier = row["phrase"].removesuffix(row["source_word"])
    parts = [
        (["[CLS]", *before[max(len(before) - context, 0) :]], 0),
        (modifier, 1),
        (row["source_word"], 2),
        ([*after[:context], "[SEP]"], 0),
    ]
    ids = tokenizer.convert_tokens_to_ids([token for tokens, _ in parts for token in tokens])
    return [ids, [role for tokens, role in parts for _ in tokens]]


def run_layers(layers: torch.nn.ModuleList, states: torch.Tensor) -> torch.Tensor:
    for layer in layers:
        states = layer(states)
    return states


def frozen_batches(rows: list[dict[str, str]], bert: AutoModel, context: int) -> list[tuple]:
    """Batches of equal length, which need no padding, as they leave the frozen layers."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    examples = [(encode(row, tokenizer, context), row["label"] == "metaphor") for row in rows]
    random.shuffle(examples)
    examples.sort(key=lambda example: len(example[0][0]))
    batches = []
    for _, group in groupby(examples, key=lambda example: len(example[0][0])):
        tokens, targets = map(torch.tensor, zip(*group, strict=True))
        for batch, target in zip(tokens.split(BATCH), targets.split(BATCH), strict=True):
            ids, roles = batch.unbind(1)
            with torch.no_grad():
                states = bert.embeddings(ids, token_type_ids=roles.sign())
                states = run_layers(bert.encoder.layer[:FROZEN_LAYERS], states)
            batches.append((states, roles, target.float()))
    return batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--context", type=int, default=0)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    with (arguments.shared / "benchmark/phrases.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    bert = AutoModel.from_pretrained(MODEL).eval()
    train, dev = (
        frozen_batches(
            [row for row in rows if row["split"] == split and row["label"] != "invalid"],
            bert,
            arguments.context,
        )
        for split in ("train", "dev")
    )
    top = bert.encoder.layer[FROZEN_LAYERS:]
    head = torch.nn.Linear(2 * bert.config.hidden_size, 1)

    def logits(states: torch.Tensor, roles: torch.Tensor) -> torch.Tensor:
        states = run_layers(top, states)
        masks = [(roles == role).unsqueeze(2) for role in (1, 2)]
        return head(torch.cat([(states * m).sum(1) / m.sum(1) for m in masks], 1)).squeeze(1)

    optimiser = torch.optim.AdamW([*top.parameters(), *head.parameters()], 5e-5, fused=True)
    steps = EPOCHS * len(train)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(10 * (step + 1) / steps, 1 - step / steps)
    )
    for epoch in range(1, EPOCHS + 1):
        top.train()
        for states, roles, targets in random.sample(train, len(train)):
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                logits(states, roles), targets, reduction="sum"
            )
            optimiser.zero_grad()
            (loss / BATCH).backward()
            optimiser.step()
            schedule.step()
        top.eval()
        with torch.no_grad():
            scores = torch.cat([logits(states, roles) for states, roles, _ in dev])
        truth = torch.cat([targets for *_, targets in dev])
        print(f"epoch {epoch}: dev F1 {f1_score(truth, scores > 0):.3f}", flush=True)


if __name__ == "__main__":
    main()
