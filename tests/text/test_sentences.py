import pytest

from fairhearing.text.sentences import sentence_spans


@pytest.mark.parametrize(
    "marked",
    [
        "你好。|你疯了吗？！|他说：“滚！”|我走了",
        "真的吗?|太好了!|v1.2版",
        "「帰れ！」と言われた。|「嫌だ。」|もう行く",
        "तुम कौन हो। |जाओ।|ठीक है",
        "من أنت؟ |اذهب. |حسنا",
        "Er rief: „Geh!“ |Sie blieb.",
    ],
)
def test_sentences_in_any_script(marked):
    text = marked.replace("|", "")
    sentences = [each.strip() for each in marked.split("|")]
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences
