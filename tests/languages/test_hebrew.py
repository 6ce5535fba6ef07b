import pytest

import phraseme
from phraseme.languages import require_language
from phraseme.tagging.affixes import format_segmentation_keys, get_affix_inventory
from phraseme.tagging.spans import StringHashIndex, TextSpans
from support.corpora import discover_all_candidates

TEXT = "הילדים הלכו לבית הספר בבוקר. בית המשפט העליון קיבל את ההחלטה של עורך הדין.\n"


def split_words(text):
    rows = (line.split("\t") for line in phraseme.tag(text, "he").splitlines())
    return [row[1] for row in rows if row[0].isdigit()]


def test_quotation_marks_are_distinguished_from_gershayim():
    expected = ['עו"ד', "קרא", "דו״ח", "על", "ה", '"', "פתרון", '"', "של", "ג'ורג'"]
    assert split_words('עו"ד קרא דו״ח על ה"פתרון" של ג\'ורג\'') == expected


def test_ascii_and_typographic_gershayim_are_one_entry():
    entries = discover_all_candidates(['זה דו"ח שנתי', "הגשנו דו״ח שנתי"], "he")
    assert entries["דו״ח שנתי"]["count"] == 2


def test_prefixes_and_suffixes_are_segmented():
    assert split_words("ובבית הספר שלו") == ["ו", "ב", "בית", "ה", "ספר", "של", "ו"]


def test_pointed_prefixed_and_inflected_variants_are_one_entry():
    texts = ["בֵּית־סֵפֶר", "בית\u200f ספר", "בית ספר", "ובבית הספר", "בתי הספר"]
    entries = discover_all_candidates(texts, "he")
    assert entries["בית ספר"]["count"] == 5
    assert not {"בית הספר", "בתי הספר", "בתי ספר", "בבית"} & entries.keys()
    assert discover_all_candidates(texts[:1], "he")["בית ספר"]["example"] == texts[0]


def test_full_and_defective_spellings_are_one_entry():
    texts = ["זו תוכנית עבודה טובה", "הכינו תוכנית עבודה", "יש תכנית עבודה"]
    assert discover_all_candidates(texts, "he")["תוכנית עבודה"]["count"] == 3


def test_citation_form_has_the_article_only_if_nearly_every_match_does():
    adverbs = ("אתמול", "היום", "הבוקר", "השבוע", "אז", "לבסוף", "כך", "שוב")
    sentences = [f"{adverb} אמר שר האוצר." for adverb in adverbs]
    entries = discover_all_candidates([TEXT, "זה משפט קצר על אוצר.", *sentences], "he")
    assert {"בית משפט", "שר האוצר"} <= entries.keys()


@pytest.mark.parametrize("encoding", ["cp1255", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("text", [TEXT, TEXT * 50, "בית ספר גדול"], ids=len)
def test_language_and_encoding_are_detected(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    actual = phraseme.discover(tmp_path / "a.txt", all=True, min_count=1)
    expected = phraseme.discover(text, "he", all=True, min_count=1)
    assert actual.expressions == expected.expressions != []


def test_dictionary_entries_may_have_points(tmp_path):
    (tmp_path / "a.txt").write_text("בֵּית־סֵפֶר\n", "utf-8")
    entries = discover_all_candidates(["הלך לבית ספר"], "he", dictionary=tmp_path / "a.txt")
    assert entries["בית ספר"]["known"]


def test_explain_accepts_an_inflected_form():
    assert phraseme.explain("בתי המשפט", TEXT, "he", min_count=1).entry["lemmas"] == "בית משפט"


def test_segmentations_agree_with_brute_force_and_are_found_by_hash():
    affixes = get_affix_inventory(require_language("he"))
    tokens = [*TEXT.split(), "ו", "וכשמהם", "😀"]
    expected_keys = [
        f"{prefix_id} {affixes.normalize_final_letters(stem)} {suffix_id}"
        for token in tokens
        for prefix_id, prefix in enumerate(affixes.prefixes)
        for suffix_id, suffix in enumerate(affixes.suffixes)
        if (stem := token[len(prefix) : len(token) - len(suffix)])
        and prefix + stem + suffix == token
    ]
    segmentations = affixes.enumerate_segmentations(TextSpans.from_texts(tokens))
    keys = format_segmentation_keys(segmentations).to_pylist()
    assert sorted(keys) == sorted(expected_keys)

    indexed_keys = sorted(set(keys))[::2]
    indices = StringHashIndex(indexed_keys).find(affixes.hash_segmentation_keys(segmentations))
    assert indices.tolist() == [
        indexed_keys.index(key) if key in indexed_keys else -1 for key in keys
    ]
