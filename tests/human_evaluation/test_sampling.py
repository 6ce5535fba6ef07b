"""Drawing the stratified sample of a study."""

from collections import Counter

import pytest

import phraseme
from phraseme.human_evaluation.sampling import draw_sample
from support.studies import create_study, make_candidates


def get_strata(study):
    return [key.accepted for key in study.read_keys()]


def test_sample_is_balanced_seeded_and_shuffled(tmp_path):
    study = create_study(tmp_path / "study", seed=1)
    assert create_study(tmp_path / "same", seed=1).items == study.items
    assert set(create_study(tmp_path / "other", seed=2).items) != set(study.items)
    assert len(set(study.items)) == 20
    assert sum(get_strata(study)) == 10 and 0 < sum(get_strata(study)[:10]) < 10
    for item, key in zip(study.items, study.read_keys(), strict=True):
        entry = make_candidates()[key.rank - 1]
        assert (entry["expression"], entry["accepted"]) == (item.expression, key.accepted)


def test_answer_key_differs_between_lexicons_with_the_same_seed(tmp_path):
    other_lexicon = make_candidates(expressions=[f"other {row}" for row in range(100)])
    first, second = create_study(tmp_path / "a"), create_study(tmp_path / "b", other_lexicon)
    assert get_strata(first) != get_strata(second)


def test_sampling_is_uniform_within_a_stratum():
    lexicon = make_candidates(10, 20)
    samples = (draw_sample(lexicon, 10, seed, None) for seed in range(400))
    draw_counts = Counter(key.rank for sample in samples for key in sample.keys)
    assert all(160 < draw_counts[rank] < 240 for rank in range(1, 11))
    assert all(65 < draw_counts[rank] < 135 for rank in range(11, 31))


@pytest.mark.parametrize(("accepted_count", "rejected_count"), [(30, 70), (70, 30)])
def test_rank_matched_strata_have_the_same_pmi_ranks(tmp_path, accepted_count, rejected_count):
    lexicon = make_candidates(accepted_count, rejected_count)
    keys = create_study(tmp_path / "study", lexicon, rank_matched=True).read_keys()
    pmi_ranks = {accepted_count - key.rank for key in keys if key.accepted}
    assert pmi_ranks == {100 - key.rank for key in keys if not key.accepted}
    assert len(pmi_ranks) == 10 and max(pmi_ranks) < 30


def test_small_stratum_limits_the_sample_size(tmp_path):
    assert len(create_study(tmp_path / "study", make_candidates(3, 70)).items) == 6


@pytest.mark.parametrize(
    ("lexicon", "options", "message"),
    [
        (phraseme.Lexicon(make_candidates().table.drop_columns("accepted"), {}), {}, "`all=True`"),
        (make_candidates(30, 0), {}, "no rejected"),
        (make_candidates(0, 30), {}, "no accepted"),
        (make_candidates(settings={"top": 100}), {}, "truncated to 100"),
        (make_candidates(), {"size": 7}, "`size` must be even"),
        (make_candidates(), {"seed": -1}, "`seed` must be at least 0"),
        (make_candidates(), {"rank_matched": "dice"}, "one of: score, pmi"),
    ],
)
def test_invalid_input_raises_and_writes_nothing(tmp_path, lexicon, options, message):
    with pytest.raises(phraseme.PhrasemeError, match=message):
        create_study(tmp_path / "study", lexicon, **options)
    assert not list(tmp_path.iterdir())
