"""A server with no options, in each of its languages. The comments are model-written."""

import shutil

import httpx
import pytest

from fairhearing.analysis.transfer.calibration import Calibration
from fairhearing.models.hub import MINILM
from fairhearing.moderators import load_moderators
from fairhearing.web.moderation.scales import Scales, calibrated_lineup

#: An insult and small talk, by the language that a forum would declare.
COMMENTS = {
    "ar": ("أنت غبي وحقير، اخرس يا حمار.", "الطقس جميل اليوم، سأذهب إلى السوق مع أختي."),
    "cs": ("Jsi úplný debil, drž už konečně hubu.", "Dnes je krásně, odpoledne půjdeme do parku."),
    "de": ("Du bist ein dummes Arschloch, halt die Fresse.", "Die Kinder spielen im Garten."),
    "en": ("You are a stupid idiot, so shut up.", "The children are playing in the garden."),
    "es": ("Eres un imbécil de mierda, cállate ya.", "Hoy hace buen tiempo y vamos al mercado."),
    "fr": ("Tu es un gros connard, ferme ta gueule.", "Il fait beau, nous allons au marché."),
    "hi": ("तू एक नंबर का बेवकूफ़ और कमीना है, चुप कर।", "आज मौसम अच्छा है, हम बाज़ार जाएंगे।"),
    "hi-Latn": ("Tu bahut bada chutiya hai, chup kar saale.", "Aaj mausam bahut accha hai, yaar."),
    "id": ("Dasar goblok, kamu memang bodoh dan tidak berguna.", "Hari ini kami pergi ke pasar."),
    "it": ("Sei proprio un idiota di merda, stai zitto.", "Oggi c'è il sole e andiamo al mercato."),
    "ja": ("お前は本当に馬鹿なクズだな、黙れ。", "今日は天気がいいので公園を散歩しました。"),
    "ko": ("너 진짜 멍청한 병신이구나, 닥쳐라.", "오늘 날씨가 좋아서 공원에 산책하러 갔어요."),
    "nl": ("Je bent een domme klootzak, hou je bek.", "Het is mooi weer, we gaan naar de markt."),
    "pl": ("Jesteś głupim debilem, zamknij mordę.", "Dzisiaj jest ładna pogoda, idziemy do parku."),
    "pt": ("Você é um idiota de merda, cala a boca.", "Hoje o tempo está bom e vamos à feira."),
    "ru": ("Ты тупой идиот, заткнись уже.", "Сегодня хорошая погода, мы идём в парк."),
    "sv": ("Du är en jävla idiot, håll käften.", "Det är fint väder och vi går till torget."),
    "tr": ("Sen tam bir gerizekalısın, kapa çeneni.", "Bugün hava çok güzel, parka gidiyoruz."),
    "uk": ("Ти тупий ідіот, стули вже пельку.", "Сьогодні гарна погода, ми йдемо до парку."),
    "zh": ("你这个白痴，真是个废物，闭嘴。", "今天天气很好，我们去公园散步。"),
}
OPENING = "Thanks for the article, which I read with great interest this morning."
MULTILINGUAL = "toxicity,model=multilingual"


@pytest.fixture(scope="module")
def client():
    with httpx.Client(timeout=60) as client:
        yield client


def analyze(client, address, text, declared=None):
    body = {
        "comment": {"text": text},
        "requestedAttributes": {"TOXICITY": {}, "INSULT": {}},
        "languages": declared and [declared],
    }
    return client.post(f"{address}/v1alpha1/comments:analyze", json=body).json()


def is_flagged(reply):
    return reply["attributeScores"]["TOXICITY"]["summaryScore"]["value"] >= 0.5


@pytest.mark.parametrize("locale", COMMENTS)
def test_an_insult_is_flagged_and_small_talk_passes_whatever_is_declared(client, server, locale):
    for declared in (None, locale, "en"):
        replies = [analyze(client, server, text, declared) for text in COMMENTS[locale]]

        assert list(map(is_flagged, replies)) == [True, False]
        assert [reply["detectedLanguages"] for reply in replies] == [[locale[:2]]] * 2


@pytest.mark.parametrize("locale", COMMENTS)
def test_in_a_mix_an_insult_is_found_in_either_language(client, server, locale):
    (insult, talk), (english_insult, _) = COMMENTS[locale], COMMENTS["en"]
    mixes = [f"{OPENING} {insult}", f"{talk} {english_insult}", f"{OPENING} {talk}"]

    assert [is_flagged(analyze(client, server, text)) for text in mixes] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (OPENING, "toxicity"),
        (COMMENTS["de"][1], "multilingual"),
        ("Oof", "multilingual"),
        (f"{OPENING * 20} {COMMENTS['es'][1]}", "multilingual"),
    ],
    ids=["English", "German", "in doubt", "a late clause"],
)
def test_only_clear_english_goes_to_the_english_model(client, server, text, name):
    assert client.post(f"{server}/v1/hearing", json={"text": text}).json()["decided_by"] == name


def test_a_list_may_mix_languages(client, server):
    texts = [text for locale in ("en", "zh", "es") for text in COMMENTS[locale]]
    results = client.post(f"{server}/v1/moderations", json={"input": texts}).json()["results"]

    assert [each["flagged"] for each in results] == [True, False] * 3
    assert [each["language"] for each in results[::2]] == ["en", "zh", "es"]


def test_with_only_the_english_models_it_starts_and_says_so(client, start_server, spawn, tmp_path):
    for name in MINILM.hashes:
        copy = tmp_path / MINILM.repository / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(MINILM.file(name), copy)
    process, address = start_server(spawn, FAIRHEARING_MODELS=str(tmp_path))
    refusal = analyze(client, address, COMMENTS["es"][0], "es")["error"]["details"][0]

    assert refusal["errorType"] == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"
    assert is_flagged(analyze(client, address, COMMENTS["en"][0], "es"))
    process.terminate()
    assert "The multilingual model is missing" in process.communicate()[1]


def test_a_calibration_of_the_second_model_leaves_the_first_alone():
    (multilingual,) = load_moderators(MULTILINGUAL)
    halving = {"TOXICITY": Calibration([0, 1], [0, 0.5], dict(multilingual.identity))}
    lineup = calibrated_lineup(["toxicity", MULTILINGUAL], "acts:small", halving)

    assert list(map(Scales(lineup, halving).covers, lineup.moderators)) == [False, True]
    assert lineup.moderators[0].traits.languages == ("en",)
