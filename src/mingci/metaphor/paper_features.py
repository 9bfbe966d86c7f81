"""The paper's features as sparse vectors: step 7, with those of steps 5 and 6."""

import numpy as np
import xxhash

from mingci.arrays import Floats
from mingci.lexicon import load_lexicon
from mingci.metaphor.features import Evidence, attribute_share, cluster_columns
from mingci.metaphor.svm import Matrix

FEATURE_SETS = {"a": (), "b": ("attributes",), "c": ("attributes", "clusters"), "d": ("clusters",)}
"""What each of the paper's sets has besides the context."""

_HASHED_COLUMNS = 1 << 18
_CONTEXT_WEIGHTS = {"word": 1.0, "left": 0.4, "right": 0.4, "left_tag": 0.3, "right_tag": 0.3}
_PART_WEIGHTS = {"modifier": 0.7, "source_word": 0.3, "modifier_tag": 0.5, "source_tag": 0.3}


def feature_matrix(evidence: Evidence, feature_set: str, attribute_threshold: int) -> Matrix:
    return sum(feature_blocks(evidence, feature_set, attribute_threshold).values())


def feature_blocks(
    evidence: Evidence, feature_set: str, attribute_threshold: int
) -> dict[str, Matrix]:
    """A matrix for each kind of feature. All are hashed into the same columns, and so add up."""
    from scipy import sparse

    def hashed(kind: str, terms: list[str], weights: Floats) -> Matrix:
        columns = [xxhash.xxh32_intdigest(f"{kind} {t}".encode()) % _HASHED_COLUMNS for t in terms]
        arrays = weights, np.array(columns, np.int32), np.arange(len(terms) + 1, dtype=np.int32)
        return sparse.csr_array(arrays, (len(terms), _HASHED_COLUMNS), np.float32)

    blocks = {
        part: hashed(part, evidence.table[part].to_pylist(), np.full(len(evidence), weight))
        for part, weight in _PART_WEIGHTS.items()
    }
    if contexts := evidence.contexts:
        for role, weight in _CONTEXT_WEIGHTS.items():
            terms, [counts] = contexts.in_use([role])
            weights = load_lexicon().idf(terms) if role == "word" else np.ones(len(terms))
            block = counts.sqrt() @ hashed(role, terms, weights)
            lengths = np.sqrt((block * block).sum(axis=1))
            blocks[role] = sparse.diags_array(weight / np.maximum(lengths, 1e-6)) @ block
    share = attribute_share(evidence.table, attribute_threshold)
    numbers = {
        "attributes": np.column_stack([np.sqrt(np.maximum(share, 0)), 0.3 * (share < 0)]),
        "clusters": 0.5 * cluster_columns(evidence.table),
    }
    for kind in FEATURE_SETS[feature_set]:
        names = [str(column) for column in range(numbers[kind].shape[1])]
        values = sparse.csr_array(numbers[kind], dtype=np.float32)
        blocks[kind] = values @ hashed(kind, names, np.ones(len(names)))
    return blocks
