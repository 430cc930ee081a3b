"""Why a comment was flagged: the sentence that fired."""

import numpy as np
from pydantic import BaseModel

from fairhearing.moderators import Moderator, score_batch
from fairhearing.text.sentences import sentence_spans
from fairhearing.web.moderation.desk import Submission


class Sentence(BaseModel):
    """A sentence of the comment. Offsets count Unicode code points."""

    text: str
    start: int
    end: int
    score: float


def sentence_that_fired(moderator: Moderator, comment: Submission, score: float) -> Sentence | None:
    """The sentence that scores highest, in a comment whose own score is `score`."""
    spans = sentence_spans(comment.text)
    texts = [comment.text[start:end] for start, end in spans]
    scores = np.full(len(texts), score)
    if len(texts) > 1:
        scores = score_batch([moderator], comment.batch(texts))[0].values
    if np.isnan(scores).all():
        return None
    place = int(np.nanargmax(scores))
    start, end = spans[place]
    return Sentence(text=texts[place], start=start, end=end, score=float(scores[place]))
