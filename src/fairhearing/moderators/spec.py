"""SPECs: the one-line description of a moderator, `kind[:argument][,option=value]...`."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from fairhearing.errors import InputError, suggestion

DEFAULT_THRESHOLD = 0.5
COMMON_OPTIONS = ("name", "threshold", "spare")

# A comma starts an option only before `word=`, so most paths, URLs and column names need no
# escape. A doubled comma is always a literal one.
_COMMA = re.compile(r",,|,(?=\s*[A-Za-z_][\w-]*\s*=)")
_SECRETS = re.compile(r"(?<=://)[^/]*@|\?\w+=.*")
_KIND = re.compile(r"[a-z][\w.-]*")


@dataclass(frozen=True)
class Spec:
    """A parsed SPEC, as a kind's `build` function receives it.

    `threads` is not part of the text: it is how many cores the caller lets the moderator use,
    or None for all of them.
    """

    kind: str
    argument: str | None = None
    # A URL may carry a key, so options stay out of the repr.
    options: Mapping[str, str] = field(default_factory=dict, repr=False)
    threads: int | None = None

    def __str__(self) -> str:
        """The SPEC as `parse_spec` reads it, without any key or password in an address."""
        head = f"{self.kind}:{self.argument}" if self.argument else self.kind
        parts = [head, *(f"{key}={_SECRETS.sub('', value)}" for key, value in self.options.items())]
        return ",".join(part.replace(",", ",,") for part in parts)

    def changed(self, **options: str | None) -> "Spec":
        """The same SPEC with these options set, or left out where they are None."""
        merged = {**self.options, **options}
        return replace(self, options={k: v for k, v in merged.items() if v is not None})

    @property
    def name(self) -> str:
        """The `name` option, else the argument, else the kind."""
        return self.options.get("name") or self.argument or self.kind

    def threshold(self, default: float = DEFAULT_THRESHOLD) -> float:
        """The `threshold` option, else `default`."""
        return self.number("threshold", default)

    def allow(self, *names: str) -> None:
        """Refuse any option other than `names` and those that every kind takes."""
        known = [*COMMON_OPTIONS, *names]
        if "spare" in self.options and "revision" not in known:
            known.append("revision")
        for option in self.options:
            if option not in known:
                raise InputError(
                    f"The {self.kind} moderator has no option {option!r}."
                    f"{suggestion(option, known)} Its options are {', '.join(known)}."
                )

    def require_argument(self, what: str, example: str) -> str:
        """The argument, or an error that asks for `what` and shows an `example` SPEC."""
        if self.argument is None:
            raise InputError(f"The {self.kind} moderator needs {what}, as in {example}.")
        return self.argument

    def number(self, option: str, default: float, *, above: float = -math.inf) -> float:
        """An option as a finite number greater than `above`; a decimal comma is understood."""
        if option not in self.options:
            return default
        try:
            value = float(self.options[option].replace(",", "."))
        except ValueError:
            value = math.nan
        if not above < value < math.inf:
            bound = f" above {above:g}" if math.isfinite(above) else ""
            raise self._refuse(option, f"a number{bound}")
        return value

    def count(self, option: str, default: int, *, least: int = 1) -> int:
        """An option as a whole number of at least `least`."""
        if option not in self.options:
            return default
        text = self.options[option]
        if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
            raise self._refuse(option, f"a whole number of at least {least}")
        return int(text)

    def choice(self, option: str, choices: Iterable[str]) -> str | None:
        """An option that must be one of `choices`, in any case; None when it is absent."""
        if option not in self.options:
            return None
        choices = list(choices)
        value = self.options[option].lower()
        if value not in choices:
            raise self._refuse(option, " or ".join(choices))
        return value

    def several(self, option: str) -> list[str]:
        """An option that lists values, joined by `+` or commas."""
        parts = re.split(r"[+,]", self.options.get(option, ""))
        return [part.strip() for part in parts if part.strip()]

    def _refuse(self, option: str, expected: str) -> InputError:
        return InputError(
            f"The {option} of the {self.kind} moderator must be {expected}, "
            f"not {self.options[option]!r}."
        )


def parse_spec(text: str) -> Spec:
    """Read a SPEC. Kinds and option names are case-insensitive; values keep their spelling."""
    if "\0" in text:
        raise InputError("The SPEC holds a NUL character. Type it again.")
    head, *settings = _split(text)
    kind, _, argument = head.partition(":")
    kind = kind.strip().lower()
    if not _KIND.fullmatch(kind):
        raise InputError(
            f"{kind!r} is not a kind of moderator. Write kind[:argument][,option=value], as in "
            "panel:ahsd or column:score,threshold=0.8; `fairhearing moderators` lists the kinds."
        )
    options: dict[str, str] = {}
    for setting in settings:
        option, _, value = setting.partition("=")
        option = option.strip().lower()
        if option in options:
            raise InputError(f"The {kind} moderator was given the option {option!r} twice.")
        if not value.strip():
            raise InputError(f"The option {option!r} of the {kind} moderator has no value.")
        options[option] = value.strip()
    return Spec(kind, argument.strip() or None, options)


def _split(text: str) -> list[str]:
    parts = [""]
    position = 0
    for comma in _COMMA.finditer(text):
        parts[-1] += text[position : comma.start()]
        if comma.group() == ",,":
            parts[-1] += ","
        else:
            parts.append("")
        position = comma.end()
    parts[-1] += text[position:]
    return parts
