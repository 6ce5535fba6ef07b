"""Features of a candidate as a whole: its frequency, shape, neighbours and nesting."""

import numpy as np

from phraseme.candidates.count_table import CountTable
from phraseme.evidence.dispersion import BLOCK_SIZE, PART_COUNT
from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.evidence.forms import is_capitalized, is_inflected
from phraseme.evidence.keyness import select_content_words
from phraseme.evidence.occurrences import CANDIDATE_SHIFT, ITEM_MASK
from phraseme.features.association import compute_split_measures
from phraseme.features.formulas import compute_entropy
from phraseme.methods.terms.word_features import MISSING, NOUN_TAGS, WordSummarizer
from phraseme.runtime.arrays import Array, find_argmax_by_group, find_run_offsets, match_regex
from phraseme.tags import TAG_IDS, get_tag_ids

NEIGHBOUR_CLASSES = {
    "noun": NOUN_TAGS,
    "adjective": get_tag_ids("ADJ"),
    "determiner": get_tag_ids("DET"),
    "preposition": get_tag_ids("ADP"),
    "adverb": get_tag_ids("ADV"),
    "auxiliary": get_tag_ids("AUX"),
    "verb": get_tag_ids("VERB"),
    "conjunction": get_tag_ids("CCONJ"),
    "numeral": get_tag_ids("NUM"),
    "punctuation": get_tag_ids("PUNCT"),
}


def map_to_lemmas(evidence: Evidence, values: Array) -> Array:
    """Give each lemma the value of its most frequent single-word candidate, or `MISSING`."""
    rows = np.flatnonzero(evidence.lengths == 1)
    rows = rows[np.lexsort((evidence.counts[rows], evidence.key_lemmas[rows, 0]))]
    lemmas = evidence.key_lemmas[rows, 0]
    rows = rows[find_argmax_by_group(lemmas, evidence.counts[rows])]
    lemma_values = np.full(len(evidence.candidates.lemma_vocabulary.lemmas), MISSING)
    lemma_values[evidence.key_lemmas[rows, 0]] = values[rows]
    return lemma_values


def compute_frequency_features(evidence: Evidence, words: WordSummarizer) -> Features:
    """Count the candidate and its words, and measure how far they cluster in parts of the text."""
    size, counts = len(evidence.corpus), evidence.counts
    lemma_counts = evidence.candidates.lemma_vocabulary.counts
    features = {
        "log_count": np.log2(counts),
        "log_rate": np.log2(counts / size * 1e6),
        "log_corpus_size": np.full(len(evidence), np.round(np.log2(size))),
        **words.summarize("log_rate", np.log2(np.maximum(lemma_counts, 1) / size * 1e6)),
    }
    for name, occupied_counts, bin_count in (
        ("block_dispersion", evidence.occurrences.dispersion.block_counts, size // BLOCK_SIZE + 1),
        ("part_dispersion", evidence.occurrences.dispersion.part_counts, PART_COUNT),
    ):
        ratios = occupied_counts / (bin_count * (1 - (1 - 1 / bin_count) ** counts))
        features[name] = ratios
        features |= words.select(name, map_to_lemmas(evidence, ratios))
    return features


def compute_shape_features(evidence: Evidence, words: WordSummarizer) -> Features:
    """Describe the tags, and the capitals and inflection of the matches."""
    vocabulary, variants, tags = evidence.corpus.vocabulary, evidence.variants, evidence.tags
    has_capital = variants.look_up(is_capitalized(vocabulary), False)
    is_initial = variants.is_sentence_initial
    initial_share = evidence.compute_share(is_initial)
    medial_capital_share = evidence.compute_share(has_capital[:, 0] & ~is_initial)
    has_inflection = variants.look_up(is_inflected(vocabulary), False)
    head_is_inflected = take_per_row(has_inflection, words.head_indexes[variants.candidates])
    features = {
        "word_count": evidence.lengths,
        "content_word_count": evidence.is_content.sum(axis=1),
        "initial_share": initial_share,
        "first_capital_share": np.where(
            initial_share < 1, medial_capital_share / np.maximum(1 - initial_share, 1e-9), MISSING
        ),
        "later_capital_share": evidence.compute_share(np.asarray(has_capital[:, 1:].any(axis=1))),
        "inflected_share": evidence.compute_share(head_is_inflected),
        "head_tag": take_per_row(tags, words.head_indexes),
        "modifier_tag": take_per_row(tags, words.modifier_indexes),
    }
    for tag in ("ADJ", "ADP", "CCONJ", "DET", "NOUN", "PROPN", "VERB"):
        features[f"{tag.lower()}_count"] = (tags == TAG_IDS[tag]).sum(axis=1)
    return features


def compute_neighbour_features(evidence: Evidence, words: WordSummarizer) -> Features:
    """Summarize the words on each side. They show whether the candidate is a complete phrase."""
    vocabulary = evidence.corpus.vocabulary
    # The last value of each mask is for a sentence boundary.
    type_masks = {
        name: np.append(np.isin(vocabulary.tags, tags), False)
        for name, tags in NEIGHBOUR_CLASSES.items()
    }
    type_masks["quote"] = np.append(match_regex(vocabulary.forms, "^[\"'«»]$"), False)
    type_masks["bracket"] = np.append(match_regex(vocabulary.forms, "^[()]$"), False)
    type_masks["boundary"] = np.arange(len(vocabulary) + 1) == len(vocabulary)
    is_content = type_masks["noun"] | type_masks["adjective"]

    def summarize_neighbours(table: CountTable) -> Features:
        """`table` has all the neighbours of a range of consecutive candidates."""
        rows, types, counts = table.keys >> CANDIDATE_SHIFT, table.keys & ITEM_MASK, table.counts
        totals = evidence.counts[rows[find_run_offsets(rows)[:-1]]]
        rows -= rows[:1]
        content_counts = counts * is_content[types]
        features = {
            name: np.bincount(rows, counts * mask[types], len(totals)) / totals
            for name, mask in type_masks.items()
        }
        features["evenness"] = compute_entropy(rows, counts, totals) / np.log2(totals + 1)
        features["top_share"] = content_counts[find_argmax_by_group(rows, content_counts)] / totals
        return {name: values.astype(np.float32) for name, values in features.items()}

    # Sides are named by where a noun's modifiers stand, so that all languages share the features.
    is_head_final = evidence.corpus.language.head_final_compounds
    left, right = evidence.occurrences.left, evidence.occurrences.right
    features: Features = {}
    for side, table in (("left", left), ("right", right)):
        batches = list(table.map(summarize_neighbours))
        for name in batches[0]:
            is_relative = name in ("noun", "adjective", "top_share")
            relative_side = "modifier_side" if (side == "left") == is_head_final else "head_side"
            values = np.concatenate([batch[name] for batch in batches])
            features[f"{relative_side if is_relative else side}_{name}"] = values
    # "Very large" and "is large" mark an adjective that evaluates, and does not classify.
    word_values = {
        "predicative_share": features["left_adverb"] + features["left_auxiliary"],
        "complemented_share": features["right_preposition"],
        "compounded_share": features["head_side_noun"],
        "modified_share": features["modifier_side_noun"] + features["modifier_side_adjective"],
        "evenness": features["left_evenness"] + features["right_evenness"],
    }
    for name, values in word_values.items():
        features |= words.select(name, map_to_lemmas(evidence, values))
    return features


def compute_cohesion_features(evidence: Evidence, words: WordSummarizer) -> Features:
    """Measure the association of the candidate's parts, and its nesting in longer candidates."""
    counts, lengths, lemmas = evidence.counts, evidence.lengths, evidence.key_lemmas
    lemma_counts = np.maximum(evidence.candidates.lemma_vocabulary.counts, 1)
    measures = compute_split_measures(evidence)
    features = {
        f"phrase_{name}": np.where(lengths > 1, measures[name], MISSING)
        for name in ("split_pmi", "split_dice", "ll", "strongest_cue")
    }
    for name, word_counts in words.select("joint_share", lemma_counts).items():
        features[name] = counts / word_counts

    # `Nesting` has no single words, so the candidates around a lemma are counted here.
    phrases, columns = np.nonzero(select_content_words(evidence) & (lengths > 1)[:, None])
    member_lemmas, is_repeated = lemmas[phrases, columns], counts[phrases] > 1
    repeated_totals = np.bincount(member_lemmas, counts[phrases] * is_repeated, len(lemma_counts))
    top_counts = np.zeros(len(lemma_counts))
    np.maximum.at(top_counts, member_lemmas, counts[phrases])
    features |= words.summarize("phrase_rate", repeated_totals / lemma_counts)

    inner, outer = evidence.nesting.inner, evidence.nesting.outer
    outer_counts = np.where(lengths == 1, top_counts[lemmas[:, 0]], 0)
    np.maximum.at(outer_counts, inner, counts[outer])
    inner_counts = np.zeros(len(evidence))
    np.maximum.at(inner_counts, outer, counts[inner])
    return features | {
        "nested_share": outer_counts / counts,
        "inner_count_ratio": inner_counts / counts,
    }
