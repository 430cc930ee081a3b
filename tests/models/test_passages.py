import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.models.hub import MINILM, ROBERTA
from fairhearing.models.passages import Passages

BLAND = "The bus was late again today. "


@pytest.fixture(scope="module", params=[MINILM, ROBERTA], ids=lambda base: base.repository)
def passages(request):
    return Passages(request.param.file("tokenizer.json"), size=64, aim=24)


def read(passages, text):
    return [passages.tokenizer.decode(ids).strip().lower() for ids in passages(text)]


def test_a_short_text_is_read_whole(passages):
    assert len(passages(BLAND * 4)) == 1


def test_a_long_text_is_cut_between_sentences(passages):
    cut = read(passages, (BLAND * 20).strip())
    assert len(cut) > 4
    assert all(each.startswith("the bus") and each.endswith("today.") for each in cut)


@pytest.mark.parametrize("before", range(6, 10))
def test_a_quotation_stays_with_the_stance_taken_on_it(passages, before):
    text = f'{BLAND * before}Look at this. "Go away. Nobody wants you." How cruel. {BLAND * 6}'
    [quoting] = [each for each in read(passages, text) if "nobody" in each]
    assert all(part in quoting for part in ("look at this", "go away", "how cruel"))


@given(st.lists(st.sampled_from(["cat", "dog.", '"', "bird!", "fish,"]), max_size=150))
def test_no_token_goes_unread_and_no_passage_is_too_long(passages, words):
    text = " ".join(words)
    cut = passages(text)
    assert max(map(len, cut)) <= 64
    unread = iter(token for passage in cut for token in passage[1:-1])
    assert all(token in unread for token in passages.ids(text))
