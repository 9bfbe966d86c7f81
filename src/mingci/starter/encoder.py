"""What a pretrained BERT knows of single words. Only the lexicon's rebuild needs torch."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from mingci.arrays import Floats

ENCODER = "google-bert/bert-base-chinese"
_FRAME = "有一"
_MASK_AT = len(_FRAME) + 1
_LAYERS = (3, 6, 9)
_BATCH = 128


def encode(words: Sequence[str]) -> tuple[Floats, Floats]:
    """Read each word in the frame 有一[MASK]word.

    Returns the mean state of the word's characters, and the last state of the mask, which holds
    the measure words that the encoder expects.
    """
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    encoder = AutoModelForMaskedLM.from_pretrained(ENCODER).eval()
    body = torch.ao.quantization.quantize_dynamic(encoder.bert, {torch.nn.Linear})
    meaning = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    measure = np.zeros_like(meaning)
    by_length = sorted(range(len(words)), key=lambda row: len(words[row]))
    for _, group in groupby(by_length, key=lambda row: len(words[row])):
        rows = list(group)
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            framed = (["[CLS]", *_FRAME, "[MASK]", *words[row], "[SEP]"] for row in batch)
            tokens = torch.tensor([tokenizer.convert_tokens_to_ids(each) for each in framed])
            with torch.inference_mode():
                states = body(tokens, output_hidden_states=True).hidden_states
                meaning[batch] = sum(states[i][:, _MASK_AT + 1 : -1].mean(1) for i in _LAYERS)
                measure[batch] = encoder.cls.predictions.transform(states[-1][:, _MASK_AT])
    return meaning, measure
