"""The steps that run once for each new word, against direct implementations."""

from hypothesis import given
from hypothesis import strategies as st

from phraseme.runtime.packed_strings import PackedStrings
from phraseme.tagging.features import FormBatch, extract_feature_names
from phraseme.tagging.lemmatizer import Lemmatizer, apply_edit
from phraseme.tagging.tokens import Pieces
from phraseme.tagging.word_list import WordList

TEXTS = st.text("abéя語😀", max_size=20)


def create_lemmatizer(suffix_edits):
    return Lemmatizer({}, [{}], WordList.from_dict({}), suffix_edits, inflects_proper_nouns=False)


@given(st.lists(TEXTS.filter(bool)))
def test_substring_features_are_slices(words):
    rows = extract_feature_names(FormBatch.look_up(words, create_lemmatizer({})))
    assert [names[:8] for names in rows] == [
        [f"w{word}", *(f"{n}{word[-n:]}" for n in range(1, 6)), f"a{word[:1]}", f"c{word[:3]}"]
        for word in words
    ]


@given(st.lists(st.text("ab", min_size=1, max_size=6), unique=True), st.text("ab", max_size=9))
def test_longest_suffix_that_leaves_two_letters_gives_the_lemma(suffixes, form):
    edits = {suffix: f"1:{index}" for index, suffix in enumerate(suffixes)}
    lemmatizer = create_lemmatizer({f"{suffix}\tNOUN": edit for suffix, edit in edits.items()})
    suffix = max(filter(form[2:].endswith, suffixes), key=len, default=None)
    assert lemmatizer(form, "NOUN") == (apply_edit(form, edits[suffix]) if suffix else form)
    assert lemmatizer(form, "VERB") == form


@given(st.lists(st.lists(st.tuples(TEXTS, TEXTS.filter(bool)), max_size=4)), TEXTS)
def test_pieces_are_located_in_their_strings(strings, ending):
    split_strings = ["".join(f"{gap}\0{piece}\0" for gap, piece in pairs) for pairs in strings]
    pieces = Pieces.parse(PackedStrings.from_texts(text + ending for text in split_strings))
    forms = pieces.forms.to_texts()
    for index, pairs in enumerate(strings):
        rows = slice(*pieces.offsets[index : index + 2])
        data = split_strings[index].replace("\0", "").encode()
        located = [data[offset:][:length].decode() for offset, length in pieces.locations[rows]]
        assert located == [forms[i] for i in pieces.ids[rows]] == [piece for _, piece in pairs]
