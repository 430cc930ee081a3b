"""Who predicts whom: what one group expects another to say, against what that group says."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairhearing.agreement import Estimate
from fairhearing.analysis.align.intervals import Sums, agreement_of, sign_beyond_noise
from fairhearing.analysis.align.ratings import Floats
from fairhearing.analysis.align.verdicts import YES, Codes, Verdicts, Votes, judged_by_all

Direction = Literal["overestimates", "underestimates", "unclear"]

_DIRECTIONS: dict[int, Direction] = {1: "overestimates", -1: "underestimates", 0: "unclear"}
_NO_ITEM = "no item has both a prediction and the group's own answer"


@dataclass(frozen=True)
class RateFit:
    """Predicted rates against the share of the group's raters who said yes, item by item."""

    predicted: Estimate
    observed: Estimate
    mean_absolute_error: Estimate
    correlation: Estimate


@dataclass(frozen=True)
class Prediction:
    """The verdicts that `by` expects of `about`, against those that `about` gives."""

    by: str
    about: str
    cohen_kappa: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate
    ties: int
    #: The predicted share of yes, less the real one. None where the answers are classes.
    bias: Estimate | None
    direction: Direction | None
    #: Only where the predictions are rates. Their verdict is then a mean rate above one half.
    rates: RateFit | None


@dataclass(frozen=True)
class RolePlay:
    """A chat model's answers as `by` about `about`. They are no evidence of what people think."""

    model: str
    by: str
    about: str
    #: Against the own verdicts of `about`.
    cohen_kappa: Estimate
    agreement: Estimate
    prevalence: Estimate
    gwet_ac1: Estimate
    bias: Estimate
    direction: Direction
    #: Cohen's kappa with what the real `by` predicted, and with the moderators' verdict.
    with_people: Estimate | None
    with_machines: Estimate | None


def judge_prediction(by: str, about: str, verdicts: Verdicts) -> Prediction:
    """Set one group's predictions against the other's own verdicts."""
    predicted, own = verdicts.predicted[by, about], verdicts.own[about]
    pair = agreement_of(by, about, predicted.verdict, own.verdict, len(verdicts.classes))
    bias, rates = None, None
    if predicted.answers.rates:
        bias, rates = _fit_rates(predicted, own)
    elif verdicts.binary:
        bias = _bias(predicted.verdict, own.verdict)
    return Prediction(
        by,
        about,
        pair.cohen_kappa,
        pair.agreement,
        pair.prevalence,
        pair.gwet_ac1,
        predicted.ties,
        bias,
        _DIRECTIONS[sign_beyond_noise(bias)] if bias else None,
        rates,
    )


def judge_role_play(model: str, by: str, about: str, verdicts: Verdicts) -> RolePlay:
    """Set a model's answers against the group, the people who predicted it, and the moderators."""
    answers, own = verdicts.role_play[model, by, about], verdicts.own[about].verdict

    def kappa_with(other: Codes | None) -> Estimate | None:
        return None if other is None else agreement_of(model, "", answers, other, 2).cohen_kappa

    people = verdicts.predicted.get((by, about))
    pair, bias = agreement_of(model, about, answers, own, 2), _bias(answers, own)
    return RolePlay(
        model,
        by,
        about,
        pair.cohen_kappa,
        pair.agreement,
        pair.prevalence,
        pair.gwet_ac1,
        bias,
        _DIRECTIONS[sign_beyond_noise(bias)],
        kappa_with(people.verdict if people else None),
        kappa_with(verdicts.joint_verdict),
    )


def _bias(predicted: Codes, own: Codes) -> Estimate:
    errors = np.array([-1.0, 0.0, 1.0])
    counts = np.bincount((predicted - own + 1)[judged_by_all(predicted, own)], minlength=3)
    terms = {"error": errors[None], "items": np.ones((1, 3))}
    sums = Sums(terms, counts, imagined=terms)
    with np.errstate(invalid="ignore"):
        return sums.estimate(sums.terms["error"][0] / sums.terms["items"][0], _NO_ITEM)


def _fit_rates(predicted: Votes, own: Votes) -> tuple[Estimate, RateFit]:
    both = predicted.rated & own.rated
    x, y = predicted.shares[YES, both], own.shares[YES, both]
    sums = Sums({"terms": np.stack([np.ones_like(x), x, y, abs(x - y), x * x, y * y, x * y])})
    with np.errstate(divide="ignore", invalid="ignore"):
        _, mean_x, mean_y, error, xx, yy, xy = sums.terms["terms"] / sums.terms["terms"][0]
        correlation = (xy - mean_x * mean_y) / (_spread(xx, mean_x) * _spread(yy, mean_y))
    return sums.estimate(mean_x - mean_y, _NO_ITEM), RateFit(
        sums.estimate(mean_x, _NO_ITEM),
        sums.estimate(mean_y, _NO_ITEM),
        sums.estimate(error, _NO_ITEM),
        sums.estimate(correlation.clip(-1, 1), "the rates do not vary" if both.any() else _NO_ITEM),
    )


def _spread(mean_square: Floats, mean: Floats) -> Floats:
    variance = mean_square - mean**2
    return np.sqrt(np.where(variance > 1e-12, variance, np.nan))
