"""A real server, driven by OpenAI's own client with strict validation. Comments are invented."""

import openai
import pytest


@pytest.fixture(scope="module")
def moderate(server):
    client = openai.OpenAI(base_url=f"{server}/v1", api_key="any", _strict_response_validation=True)
    return client.moderations.create


def test_a_list_gets_one_result_each_in_order(moderate):
    reply = moderate(input=["Thanks, that helped.", "You are a stupid idiot."] * 30)

    assert [result.flagged for result in reply.results] == [False, True] * 30
    assert reply.results[1].categories.harassment
    assert not any(reply.results[0].categories.model_dump().values())


def test_categories_without_a_model_are_disclosed(moderate):
    reply = moderate(input="Hello", model="omni-moderation-latest")
    applied = reply.results[0].category_applied_input_types.model_dump(by_alias=True)

    assert len(applied) == 13
    assert {name for name, types in applied.items() if not types} == set(reply.unscored_categories)
    assert "self-harm" in reply.unscored_categories


def test_parts_are_one_input_and_images_are_refused(moderate):
    parts = [{"type": "text", "text": "Hello."}, {"type": "text", "text": "You stupid idiot."}]
    assert [result.flagged for result in moderate(input=parts).results] == [True]

    with pytest.raises(openai.BadRequestError, match="images"):
        moderate(input=[*parts, {"type": "image_url", "image_url": {"url": "data:,"}}])


def test_an_unread_language_is_refused_alone_and_named_in_a_list(moderate):
    finnish = "Kaupungin ehdotus ei ole kovin hyvä, koska asukkailta ei ole kysytty mitään."
    with pytest.raises(openai.BadRequestError, match="no moderator here reads"):
        moderate(input=finnish)
    reply = moderate(input=["You stupid idiot.", finnish])

    assert reply.results[0].flagged
    assert reply.unscored_inputs == [1]
    assert not any(reply.results[1].category_applied_input_types.model_dump().values())
