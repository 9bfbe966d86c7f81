"""Steps 4 and 5: single-link clusters of each source word's phrases, and their features."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mingci.arrays import NO_INTS, Flags, Floats, Ints, starts_run
from mingci.lexicon import load_lexicon
from mingci.metaphor.contexts import Contexts

CLUSTERS = pa.schema(
    [
        ("phrase_id", pa.int32()),
        # All null where the source word has too few phrases to cluster.
        ("cluster", pa.int32()),
        ("cluster_size", pa.int32()),
        ("has_source_word", pa.bool_()),
        ("low_frequency_share", pa.float32()),
        ("adjectival_share", pa.float32()),
    ]
)

MIN_PHRASES = 10
# A word in more of one source word's documents than this is boilerplate there. Leaving it out
# also keeps the pairs to compare linear in the number of phrases.
_MAX_DOCUMENTS = 100
_BLOCK = 4096


def cluster_phrases(
    phrases: pa.Table, contexts: Contexts, hits: Ints, *, threshold: float, low_frequency: int
) -> pa.Table:
    """Cluster the members. Any other phrase joins its nearest member, and changes nothing there."""
    head = phrases["source_word"].combine_chunks().dictionary_encode().indices.to_numpy()
    is_member = phrases["is_member"].to_numpy()
    is_source = pc.equal(phrases["phrase"], phrases["source_word"]).to_numpy()
    is_clustered = np.bincount(head, is_member & ~is_source)[head] > MIN_PHRASES
    vectors = _tf_idf(contexts, head, is_member, is_clustered)
    cluster = _single_link(vectors, is_member, threshold)

    def total(flags: Flags) -> Floats:
        """Over the members of each phrase's cluster, and the phrase itself."""
        members = np.bincount(cluster, flags & is_member)[cluster]
        totals: Floats = members + (flags & ~is_member)
        return totals

    is_adjectival = pc.is_in(phrases["modifier_tag"], pa.array(["a", "an", "b", "z"])).to_numpy()
    size = total(np.ones(len(head), bool))
    columns = [
        cluster,
        size.astype(np.int32),
        total(is_source) > 0,
        total(hits < low_frequency) / size,
        total(is_adjectival & ~is_source) / size,
    ]
    masked = (pa.array(column, mask=~is_clustered) for column in columns)
    return pa.table([np.arange(len(head)), *masked], schema=CLUSTERS)


def _tf_idf(
    contexts: Contexts, head: Ints, is_member: Flags, is_clustered: Flags
) -> sparse.csr_array:
    """Unit rows. Each source word has its own columns, so one product compares within all."""
    bags = contexts.matrices["word"].tocoo()
    keep = is_clustered[bags.row]
    rows, terms, counts = bags.row[keep], bags.col[keep], bags.data[keep]
    pairs, columns = np.unique(head[rows].astype(np.int64) << 32 | terms, return_inverse=True)
    is_common = np.bincount(columns, is_member[rows])[columns] > _MAX_DOCUMENTS
    weights = (1 + np.log(counts)) * load_lexicon().idf(contexts.terms)[terms] * ~is_common
    weights /= np.sqrt(np.maximum(np.bincount(rows, weights**2), 1e-12))[rows]
    vectors = sparse.csr_array((weights, (rows, columns)), shape=(len(head), len(pairs)))
    vectors.eliminate_zeros()
    return vectors


def _single_link(vectors: sparse.csr_array, is_member: Flags, threshold: float) -> Ints:
    """Merging while the closest pair exceeds λ leaves the components of the thresholded graph."""
    count = len(is_member)
    sources, targets = [NO_INTS], [NO_INTS]
    for rows, members, similarities in _close_pairs(vectors, is_member, threshold):
        order = np.lexsort((members, -similarities, rows))
        rows, members = rows[order], members[order]
        keep = is_member[rows] | starts_run(rows)
        sources.append(rows[keep])
        targets.append(members[keep])
    edges = np.concatenate(sources), np.concatenate(targets)
    graph = sparse.coo_array((np.ones(len(edges[0]), bool), edges), shape=(count, count))
    labels: Ints = connected_components(graph, directed=False)[1]
    return labels


def _close_pairs(
    vectors: sparse.csr_array, is_member: Flags, threshold: float
) -> Iterator[tuple[Ints, Ints, Floats]]:
    members = np.flatnonzero(is_member)
    transposed = vectors[members].T.tocsr()
    for start in range(0, len(is_member), _BLOCK):
        product = vectors[start : start + _BLOCK] @ transposed
        close = np.flatnonzero(product.data > threshold)
        rows = np.searchsorted(product.indptr, close, "right") - 1
        yield rows + start, members[product.indices[close]], product.data[close]
