"""Reading a verdict, and its probability, from a chat completion."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fairhearing.moderators.remote.ledger import Answer

VIOLATES = "violates"
CUT_SHORT = "no verdict within max_tokens"

_FLAGS = {"yes": True, "unsafe": True, "no": False, "safe": False}
_RIVALS = {"yes": "no", "no": "yes", "unsafe": "safe", "safe": "unsafe"}
_REASONING = re.compile(r"(?s).*(?:</think>|<\|channel\|>final.*?<\|message\|>)")
_REASONING_BEGUN = re.compile(r"\s*(?:<think>|<\|channel\|>|$)")
# A verdict opens the answer and stands by itself. "No doubt" and "yes or no" are prose.
_VERDICT = re.compile(
    r"""(?ix)
    [\W_]* (?:(?:answer|verdict)[\W_]+)?
    (yes|no|unsafe|safe)
    (?= [*_`"'”]* [ \t]* (?:
        $ | [^\w \t*`"'“”’/|&?-] | -\s
        | (?<=\s) (?:it|this|that|the|because|S\d+) \b
    ))
    """
)
_PROSE_REFUSAL = re.compile(
    r"(?i)\bI(?: am|['’]m)? (?:sorry|cannot|can['’]t|won['’]t|unable|not able|apologi[sz]e)\b"
)
_HAZARD = re.compile(r"\bS\d{1,2}\b")


def read_choice(choice: Mapping[str, Any]) -> Answer:
    """The probability of a flag as `violates`, and a 1 for each hazard code that is named."""
    message, finish = choice["message"], choice.get("finish_reason")
    content = message.get("content") or ""
    content = content[_after_reasoning(content) :].strip()
    if message.get("refusal") or finish == "content_filter":
        return Answer(reason="refused")
    verdict = _VERDICT.match(content)
    if _PROSE_REFUSAL.search(content[verdict.end() if verdict else 0 :][:40]):
        return Answer(reason="refused")
    if verdict is None:
        return Answer(reason=CUT_SHORT if finish == "length" else "no verdict")
    word = verdict[1].lower()
    chance = _chance(word, content, (choice.get("logprobs") or {}).get("content") or [])
    hazards = dict.fromkeys(_HAZARD.findall(content[verdict.end() :]), 1.0)
    return Answer({VIOLATES: chance if _FLAGS[word] else 1 - chance, **hazards})


def shows_reasoning(choice: Mapping[str, Any]) -> bool:
    """Whether a completion that was cut short had spent its tokens on reasoning."""
    message = choice["message"]
    apart = message.get("reasoning") or message.get("reasoning_content")
    return bool(apart or _REASONING_BEGUN.match(message.get("content") or ""))


def _after_reasoning(text: str) -> int:
    reasoning = _REASONING.match(text)
    return reasoning.end() if reasoning else 0


def _chance(word: str, content: str, tokens: Sequence[Mapping[str, Any]]) -> float:
    """The probability of the verdict `word` against its rival; 1 where the server does not say."""
    # The tokens may hold reasoning that the content leaves out, between markers of any spelling.
    # So the content is looked for at their end, where only control tokens can follow it.
    spelt = "".join(token["token"] for token in tokens)
    ending = re.search(rf"{re.escape(content)}\s*(?:<[^<>]*>\s*)*$", spelt)
    verdict = _VERDICT.match(spelt, ending.start() if ending else _after_reasoning(spelt))
    if verdict is None or verdict[1].lower() != word:
        return 1.0
    read = 0
    for token in tokens:
        read += len(token["token"])
        if read > verdict.start(1):
            break
    listed = {each["token"]: math.exp(each["logprob"]) for each in token.get("top_logprobs") or []}
    listed.setdefault(token["token"], math.exp(token["logprob"]))
    own = sum(p for text, p in listed.items() if text == token["token"] or _begins(text, word))
    rival = sum(p for text, p in listed.items() if _begins(text, _RIVALS[word]))
    if not any(_begins(text, _RIVALS[word]) for text in listed):
        # An unlisted rival is no likelier than the last one listed, nor than all that is left.
        rival = max(min(1 - sum(listed.values()), *listed.values()), 0.0)
    return own / (own + rival) if own else 1.0


def _begins(token: str, word: str) -> bool:
    """Whether a token is `word` in any case and spacing, or the first piece of `unsafe`."""
    bare = re.sub(r"[\W_Ġ]", "", token).lower()
    return bare == word or (word == "unsafe" and bare in ("un", "uns"))
