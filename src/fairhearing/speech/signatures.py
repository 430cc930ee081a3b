"""The habits of speech that Gunturi et al. found in acts and in recalls, as English patterns."""

import re
from dataclasses import dataclass

from fairhearing.text.spans import Span, find_spans, outermost, whole_words


@dataclass(frozen=True)
class Signature:
    """A habit of speech. A text has it if each of `needs` matches."""

    name: str
    #: Where the paper found it: in an `act`, in a `recall`, or in `both`.
    typical_of: str
    needs: tuple[re.Pattern[str], ...]

    def spans(self, text: str) -> list[Span]:
        """Where the text has this signature."""
        found = [find_spans(pattern, text) for pattern in self.needs]
        return outermost(span for spans in found for span in spans) if all(found) else []


_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|would|should|will|have|has)(?:n'?t)?"
# Many posts drop their question marks, so the way in which a sentence opens counts too.
_QUESTION = re.compile(
    rf"(?:^|(?<=[.!?]\s)|(?<=\"))(?:(?:why|how|what|where|who) {_AUXILIARY}|how come|is it true"
    r"|(?:are|aren'?t|do|did) (?:you|they))\b|\?+",
    re.IGNORECASE,
)
_ABSOLUTES = whole_words(
    "all|always|never|every|every(?:one|body|thing|where)|none|nobody|no one|nothing|entire"
)
_STATISTICS = whole_words(
    r"\d{1,3}(?:\.\d+)?\s?%|percent(?:age)?s?|per cent|per capita|statistic\w*|stats|on average",
    r"\d+ (?:out of|in) \d+|(?:\d+|two|three|five|ten) times (?:more|less|as)|majority",
    r"(?:more|less|most|least) likely|disproportion\w+|(?:studies|data|polls) (?:show|indicate)s?",
    r"(?:crime|murder|birth|drop ?out|graduation|poverty|arrest|higher|lower) rates?",
)
_ADVERBS = whole_words(
    "really|actually|so|very|just|too|extremely|incredibly|totally|completely|absolutely|simply",
    "usually|typically|generally|mostly|naturally|inherently|genetically|obviously|clearly",
    "basically|literally|honestly|seriously|especially|surprisingly|overly|constantly",
)
_BIGOTED = "(?:a )?(?:racist|sexist|homophobic|transphobic|prejudiced|bigot(?:ed)?|offensive|rude)"
_HEDGES = whole_words(
    rf"(?:not|don't) (?:trying |meaning |mean |want |meant )?to (?:sound|be|seem) {_BIGOTED}",
    rf"(?:i'm|i am) (?:\w+ )?not (?:being )?{_BIGOTED}|not {_BIGOTED} (?:but|or anything|just)",
    rf"(?:may|might|will|going to|gonna|maybe this) (?:sound|be|is) {_BIGOTED}",
    "no offen[cs]e|no disrespect|no racism|with all due respect|don't take this the wrong way",
    "just (?:saying|sayin|asking|curious|wondering)|(?:genuine|honest|serious) question",
    r"(?:i have|i've got) (?:nothing against|no problem with)|is it (?:just me|racist)",
)
_WHITE_PEOPLE = whole_words(
    "white (?:people|persons?|folks?|m[ae]n|wom[ae]n|guys?|dudes?|girls?|boys?|kids?|lad(?:y|ies))",
    "white (?:friends?|co ?workers?|colleagues?|classmates?|students?|teachers?|boss|family)",
    "whites|caucasians?|wypipo",
)
_PAST = whole_words(
    "(?:was|were|had|did)(?:n't)?|said|told|went|came|got|took|gave|made|saw|heard|knew|felt|met",
    "thought|wrote|spoke|sat|stood|ran|began|kept|grew|bought|brought|caught|threw|wore|became",
    # A word in -ed is often an adjective, so it counts only straight after a likely subject.
    r"(?:(?<=\bi\s)|(?<=\bhe\s)|(?<=\bwe\s)|(?<=\bshe\s)|(?<=\bwho\s)|(?<=\bthey\s))\w+[^\We]ed",
    "asked|called|yelled|shouted|replied|laughed|stared|happened|walked|assumed|started|refused",
)
_THE_ONLY = whole_words(
    r"(?:the only|one of (?:the )?(?:very )?(?:few|two|three)|the (?:lone|sole|token)) (?:\w+ )?"
    r"(?:black|brown|asian|african|latin[aox]|hispanic|mexican|indian|native|chinese|arab|muslim"
    r"|jew(?:ish)?|minority|non white|poc|(?:person|people|wom[ae]n) of colou?r|wom[ae]n|female"
    r"|girl|gay|queer|trans|disabled|deaf)s?"
)
_FIRST_PERSON = whole_words("i'(?:m|ve)|i|me|my|mine|myself")
_US = whole_words("we|us|our|ours|ourselves")
_THEM = whole_words("they|them|their|theirs|themselves|(?:you|these|those) people|your kind")

SIGNATURES = (
    Signature("questions", "act", (_QUESTION,)),
    Signature("absolutes", "act", (_ABSOLUTES,)),
    Signature("statistics", "act", (_STATISTICS,)),
    Signature("modifying adverbs", "act", (_ADVERBS,)),
    Signature("hedges", "act", (_HEDGES,)),
    Signature("naming white people", "recall", (_WHITE_PEOPLE,)),
    Signature("past tense", "recall", (_PAST,)),
    Signature("being the only one", "recall", (_THE_ONLY,)),
    Signature("first person", "both", (_FIRST_PERSON,)),
    Signature("us against them", "both", (_US, _THEM)),
)
