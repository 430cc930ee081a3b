import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhearing.api.study import export_study
from fairhearing.study.status import measure
from fairhearing.study.visit import Stage


def ratings_of_each(crowd):
    return Counter(export_study(crowd.study.folder).ratings.select("item", "side").rows())


def test_the_fewest_possible_raters_meet_every_quota(crowd_for):
    crowd = crowd_for(7, quota=3, batch_size=4)
    needed = measure(crowd.study).groups[0].raters_needed
    assert needed == math.ceil(7 * 3 / 4)
    for key in [crowd.join(side) for side in ("Left", "Right") * needed]:
        crowd.finish(key)
    assert list(ratings_of_each(crowd).values()) == [3] * 14
    assert measure(crowd.study).complete


def test_groups_meet_the_same_items_first_and_the_seed_decides_which(crowd_for):
    first, same, other = (crowd_for(50, batch_size=5, seed=seed) for seed in (1, 1, 2))
    batch = first.texts(first.join("Left"))
    assert set(first.texts(first.join("Right"))) == set(batch)
    assert same.texts(same.join("Left")) == batch
    assert set(other.texts(other.join("Left"))) != set(batch)


def test_an_abandoned_batch_goes_back_to_the_pool_but_its_answers_stay(crowd_for):
    crowd = crowd_for(3, quota=1)
    leaver = crowd.join()
    batch = crowd.texts(leaver)
    crowd.answer(leaver, 1)
    crowd.wait(29)
    waiting = crowd.join()
    assert crowd.texts(waiting) == []
    assert measure(crowd.study).raters["turned_away"] == 1
    crowd.wait(2)
    assert measure(crowd.study).raters["abandoned"] == 1
    assert set(crowd.texts(waiting)) == set(batch[1:])
    assert crowd.texts(leaver) == batch[:1]


def test_a_rater_who_returns_keeps_what_is_free_and_gets_others_for_the_rest(crowd_for):
    crowd = crowd_for(4, quota=1, batch_size=2)
    leaver = crowd.join()
    batch = crowd.texts(leaver)
    crowd.wait(31)
    crowd.join("Right")
    assert crowd.texts(leaver) == batch
    crowd.wait(31)
    assert set(crowd.texts(crowd.join())) == set(batch)
    replacements = crowd.texts(leaver)
    assert len(replacements) == 2
    assert not set(replacements) & set(batch)


def test_a_skipped_item_goes_to_someone_else_once_its_rater_finishes(crowd_for):
    crowd = crowd_for(2, quota=1)
    key = crowd.join()
    with crowd.study.visit(key) as visit:
        skipped = visit.next_task
        visit.skip(skipped)
    crowd.finish(key)
    assert crowd.texts(crowd.join()) == [skipped.text]
    assert measure(crowd.study).skipped == 1


def test_a_failed_check_is_only_recorded_by_default(crowd_for):
    crowd = crowd_for(2, quota=1, checks_per_batch=1)
    crowd.finish(crowd.join(), answer="No")
    assert export_study(crowd.study.folder).ratings["checks_failed"].to_list() == [1, 1]
    assert crowd.texts(crowd.join()) == []


def test_an_excluded_raters_items_are_rated_again(crowd_for):
    crowd = crowd_for(2, quota=1, checks_per_batch=1, allowed_failed_checks=0)
    crowd.finish(crowd.join(), answer="No")
    crowd.finish(crowd.join(), answer="Yes")
    export = export_study(crowd.study.folder)
    assert export.ratings["rude"].to_list() == ["1", "1"]
    assert export.excluded == 2
    assert export.raters["rater_status"].to_list() == ["excluded", "finished"]
    assert export_study(crowd.study.folder, keep_excluded=True).rows == 4


@pytest.mark.parametrize(("check", "meanwhile"), [(None, "abandoned"), ("No", "excluded")])
def test_a_missed_check_and_a_long_break_do_not_end_the_batch(crowd_for, check, meanwhile):
    crowd = crowd_for(3, checks_per_batch=1, allowed_failed_checks=0)
    key = crowd.join()
    crowd.answer(key, 1)
    with crowd.study.visit(key) as visit:
        task = next(task for task in visit.tasks if task.kind == "check")
        visit.answer(task, {"rude": check}) if check else visit.skip(task)
    crowd.wait(31)
    crowd.join()
    raters = export_study(crowd.study.folder).raters
    assert raters.select("rater_status", "completion_code").row(0) == (meanwhile, None)
    with crowd.study.visit(key) as visit:
        assert (visit.stage, len(visit.tasks)) == (Stage.RATING, 4)
    crowd.finish(key)
    raters = export_study(crowd.study.folder).raters
    assert raters.select("rater_status", "answered").row(0) == ("excluded", 3)


def test_a_group_without_a_quota_is_screened_out(crowd_for):
    crowd = crowd_for(2)
    with crowd.study.visit(crowd.join("Other")) as visit:
        assert (visit.stage, visit.tasks) == (Stage.SCREENED_OUT, [])


ACTIONS = ("join", "answer", "fail", "skip", "finish", "withdraw", "wait")


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 5)), min_size=15, max_size=40))
def test_whatever_raters_do_each_item_ends_on_exactly_its_quota(crowd_for, history):
    crowd = crowd_for(5, quota=2, batch_size=3, checks_per_batch=1, allowed_failed_checks=0)
    keys = []
    for action, number in history:
        if action == "join" or not keys:
            keys.append(crowd.join())
            continue
        key = keys[number % len(keys)]
        with crowd.study.visit(key) as visit:
            rating = visit.stage is Stage.RATING
            if rating and action == "skip" and visit.next_task:
                visit.skip(visit.next_task)
        if action == "wait":
            crowd.wait(31)
        elif action == "withdraw":
            crowd.study.withdraw(key)
            keys.remove(key)
        elif rating and action == "finish":
            crowd.finish(key)
        elif rating and action in ("answer", "fail"):
            crowd.answer(key, 1, "Yes" if action == "answer" else "No")

    crowd.wait(31)
    while crowd.texts(key := crowd.join()):
        crowd.finish(key)
    assert list(ratings_of_each(crowd).values()) == [2] * 5
