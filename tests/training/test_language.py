import pytest

from agent import models
from agent.training.language import learn_prominence, learn_strengths, train


def test_a_words_prominence_is_its_share_and_a_rare_word_leans_on_its_length():
    table = learn_prominence([("the", False)] * 97 + [("cat", True), ("dog", True), ("dog", False)])
    assert table["<3>"] == pytest.approx((1 + 0.5 + 0.5) / 3)
    assert table["the"] == pytest.approx(0.02)
    assert "cat" not in table


def test_every_form_of_a_word_that_is_gestured_more_often_is_stronger():
    judged = [{"word": word, "form": word, "gestured": mark} for word, mark in [("push", "1"), ("run", "0")] * 20]
    table = learn_strengths(judged, [{"word": "push", "form": "Pushed"}])
    assert table["pushed"] == table["push"] > table["run"]


def test_the_shipped_tables_are_what_the_corpora_give(shared, tmp_path):
    train(shared / "speech", tmp_path)
    for name in ("prominence.csv", "strengths.csv"):
        assert (tmp_path / name).read_text() == (models.SHIPPED / "language" / name).read_text()
