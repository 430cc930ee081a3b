"""What communities export. Every file here is invented, and model-written."""

import csv
import hashlib
import json
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhearing.errors import InputError
from fairhearing.tables import as_dates, as_ids, files, open_table, write_table
from fairhearing.tables.formats import json_values

SAMPLES = Path(__file__).parent / "samples"
EXPORTS = SAMPLES / "exports"
with (EXPORTS / "expected.csv").open(encoding="utf-8", newline="") as listing:
    EXPECTED = list(csv.DictReader(listing))
RELEASED = [
    "youtube_comment_threads.json",
    "ytdlp.info.json",
    "youtube_comment_downloader.jsonl",
    "reddit_comments.ndjson",
]


@pytest.fixture
def opened(tmp_path):
    def open_content(content, **options):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(tmp_path / "data", **options)

    return open_content


def texts(table):
    return table.read([table.text_column()]).to_series().to_list()


def answers(table):
    """Each comment that has a parent in the table, with that parent's text."""
    rows = table.read()
    ids, parents = as_ids(rows[table.id_column()]), as_ids(rows[table.parent_column()])
    by_id = dict(zip(ids, texts(table), strict=True))
    return {own: by_id[p] for own, p in zip(texts(table), parents, strict=True) if p in by_id}


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda row: row["file"])
@pytest.mark.parametrize("chunk", [files.CHUNK_BYTES, 61])
def test_each_export_is_read_with_no_option(expected, chunk, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    table = open_table(EXPORTS / expected["file"])
    found = [" ".join(text.split()) for text in texts(table)]
    assert len(found) == table.estimated_rows == int(expected["comments"])
    assert expected["one_text"] in found
    rows = table.read(["id", "parent_id", "time", "thread"])
    assert rows["id"].drop_nulls().n_unique() == len(found)
    assert set(as_dates(rows["time"]).dt.strftime("%Y-%m %H")) == {"2026-03 09"}


@pytest.mark.parametrize(
    ("name", "parent", "skipped"),
    [
        ("discourse_topic.json", "Which mulch is best?", {"system-written": 1}),
        ("disqus.xml", "Bark works", {}),
        ("mastodon_statuses.json", "Fish & chips\n\nby the sea", {}),
        ("telegram_result.json", "Seeds arrive on Friday", {"system-written": 1}),
        ("tiktok_replies.json", "Great tip", {}),
        ("twitter_v2.jsonl", "Rain & wind > heat", {}),
        ("wordpress.xml", "Bark & straw both work", {"pingback": 1}),
        ("whatsapp_android.txt", None, {"system-written": 2, "media-only": 1, "deleted": 1}),
        ("whatsapp_ios.txt", None, {"media-only": 1}),
    ],
)
def test_parents_and_what_is_skipped(name, parent, skipped):
    table = open_table(EXPORTS / name)
    assert list(answers(table).values()) == ([parent] if parent else [])
    assert table.skipped == skipped


@pytest.mark.parametrize("name", RELEASED)
def test_earlier_exports_gain_the_columns_and_keep_their_fingerprint(name):
    table = open_table(SAMPLES / name)
    assert {"id", "parent_id", "time", "thread"} <= set(table.columns)
    assert next(iter(answers(table).values())) == texts(table)[0]
    content = hashlib.sha256((SAMPLES / name).read_bytes()).hexdigest()
    assert table.fingerprint() == hashlib.sha256(f"{content} None None".encode()).hexdigest()


@pytest.mark.parametrize("name", ["tiktok_replies.json", "twitter_v2.jsonl", "whatsapp_ios.txt"])
def test_scores_of_a_misreading_are_not_resumed(name):
    content = hashlib.sha256((EXPORTS / name).read_bytes()).hexdigest()
    misread = hashlib.sha256(f"{content} None None".encode()).hexdigest()
    assert open_table(EXPORTS / name).fingerprint() != misread


@pytest.mark.parametrize(
    "record",
    [
        {"type": "message", "ts": "1", "body": "hi"},
        {"type": "message", "from_id": "1", "body": "hi"},
        {"guild": "a", "channel": "b", "messages": "3", "body": "hi"},
        {"text": "hi", "orderedItems": "3"},
        {"id_str": "1", "text": "hi", "time": "noon", "thread": "seeds"},
    ],
)
def test_a_record_that_resembles_an_export_loses_nothing(opened, record):
    assert opened([record]).read(record).to_dicts() == [record]


@pytest.mark.parametrize(
    "line", ["2026-03-01 09:05:00 - INFO - up: yes", "<rss is dead", "a\0b c d"]
)
def test_a_line_that_resembles_another_format_is_a_comment(opened, line):
    assert texts(opened(f"{line}\n")) == [line]


def test_reddit_has_a_time_and_a_thread():
    rows = open_table(SAMPLES / "reddit_comments.ndjson").read(["time", "thread"])
    assert rows.row(0) == ("2026-03-01T10:00:00Z", "t3_zzzzz0")


@pytest.mark.parametrize(
    ("name", "column", "original"),
    [
        ("mastodon_statuses.json", "content", "<p>Fish &amp; chips</p><p>by the sea</p>"),
        ("discourse_topic.json", "cooked", "<p>Which mulch is best?</p>"),
        ("twitter_v2.jsonl", "original", "Rain &amp; wind &gt; heat"),
        ("wordpress.xml", "original", "Bark &amp; straw <em>both</em> work"),
    ],
)
def test_the_original_is_kept(name, column, original):
    assert open_table(EXPORTS / name).read([column])[0, 0] == original


@pytest.mark.parametrize(
    "name", ["telegram_result.json", "twitter_v2.jsonl", "tiktok_replies.json"]
)
def test_rows_that_were_written_out_are_not_converted_again(tmp_path, name):
    rows = open_table(EXPORTS / name).read()
    write_table(rows, tmp_path / "out.jsonl")
    assert open_table(tmp_path / "out.jsonl").read().equals(rows)


def chain(depth, wrap=lambda replies: replies, key="replies"):
    comment = {"id": depth, "body": f"level {depth}"}
    for level in range(depth - 1, 0, -1):
        comment = {"id": level, "body": f"level {level}", key: wrap([comment])}
    return comment


@pytest.mark.parametrize(
    "content",
    [
        [chain(150)],
        chain(150),
        {"data": {"comments": [chain(150, key="children")]}, "code": 0},
        [chain(150, lambda replies: {"data": replies}, "comments")],
        [chain(150, lambda replies: {"edges": [{"node": replies[0]}]})],
        {"comments": {"1": chain(150, lambda replies: {f"c{replies[0]['id']}": replies[0]})}},
        {"Comment": {"Comments": {"CommentsList": [chain(150)]}}, "Activity": {}},
        {"data": {"comments": [chain(150)]}, "error": {"message": ""}},
    ],
    ids=["list", "object", "wrapped", "data", "edges", "by id", "buried", "beside an error"],
)
def test_replies_at_any_depth_are_rows(opened, content):
    table = opened(content)
    assert answers(table) == {f"level {n + 1}": f"level {n}" for n in range(1, 150)}
    assert set(table.read()["thread"]) == {"1"}


def test_replies_that_first_appear_late_and_have_no_ids(opened):
    late = {"text": "top", "replies": [{"comment": "under"}]}
    table = opened('{"text": "plain"}\n' * 1500 + json.dumps(late) + "\n")
    assert (table.estimated_rows, answers(table)) == (1502, {"under": "top"})


@pytest.mark.parametrize(
    ("content", "field"),
    [
        ({"comments": [{"text": "a"}], "pinned": [{"text": "b"}]}, "pinned"),
        ([{"text": "a", "quotes": [{"text": "b"}]}], "quotes"),
        ('{"text": "a", "replies": ["not so"]}\n' * 3, "replies"),
        ([{"text": "a", "rater_comments": [{"text": "b"}]}], "rater_comments"),
        ([{"text": "a", "reply": {"text": "b"}}], "reply"),
        ([{"text": "a", "more": {"answers": [{"text": "b"}]}}], "more.answers"),
        ([{"post": {"text": "a"}, "replies": [{"post": {"record": {"text": "b"}}}]}], "replies"),
        ([{"text": "a"}] * 1500 + [{"text": "a", "answers": [{"text": "b"}]}], "answers"),
        ('{"text": "a", "late": []}\n' * 1500 + '{"late": [{"text": "b"}]}\n', "late"),
        ("text,replies\na,[{'text': 'b'}]\n", "replies"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_comments_left_unread_are_named(opened, caplog, content, field):
    opened(content).read()
    assert caplog.text.count(f"in '{field}' are left unread") == 1


def test_replies_in_a_frame_are_named_too(caplog):
    open_table(pl.DataFrame([{"text": "a", "replies": [{"text": "b"}]}])).read()
    assert "in 'replies' are left unread" in caplog.text


def test_a_reddit_listing_counts_what_it_leaves_out(opened, caplog):
    caplog.set_level("INFO")

    def listing(*children):
        return {"kind": "Listing", "data": {"children": list(children)}}

    def comment(name, parent, replies=""):
        own = {"id": name, "parent_id": parent, "body": name, "replies": replies}
        return {"kind": "t1", "data": own | {"subreddit": "s", "link_id": "t3_p"}}

    more = {"kind": "more", "data": {"count": 7}}
    table = opened([listing(comment("a", "t3_p", listing(comment("b", "t1_a"), more)))])
    assert (texts(table), answers(table)) == (["a", "b"], {"b": "a"})
    assert "lacks 7 of its comments" in caplog.text


STATUS = {"id": "1", "spoiler_text": "politics", "content": "<p>a<br>b</p>"}
NOTE = {"id": "u/1", "content": "<p>hi</p>", "summary": None}
SLACK = {"type": "message", "ts": "1772355900.000100"}
GARBLED = "è".encode().decode("latin-1")


@pytest.mark.parametrize(
    ("content", "expected", "skipped"),
    [
        ([STATUS, STATUS | {"reblog": STATUS}], ["politics\n\na\nb"], {"boosted": 1}),
        ({"ancestors": [STATUS], "descendants": []}, ["politics\n\na\nb"], {}),
        ({"orderedItems": [{"object": NOTE}, {"object": "u/2"}]}, ["hi"], {"boosted": 1}),
        (
            'window.YTD.tweets.part0 = [{"tweet": {"id_str": "1", "full_text": "a &lt;3"}}]',
            ["a <3"],
            {},
        ),
        ([{"id_str": "1", "text": "a…", "extended_tweet": {"full_text": "a b"}}], ["a b"], {}),
        (
            [
                SLACK | {"text": "<@U1|ann> <!here> see <https://a.example|this> &amp; go"},
                SLACK | {"subtype": "channel_join", "text": "<@U1> has joined the channel"},
                SLACK | {"text": "", "files": [{}]},
            ],
            ["@ann @here see this & go"],
            {"system-written": 1, "media-only": 1},
        ),
        (
            {
                "guild": {},
                "channel": {},
                "messages": [{"content": "hi"}, {"type": "GuildMemberJoin", "content": "Joined."}],
            },
            ["hi"],
            {"system-written": 1},
        ),
        (
            {"participants": [], "messages": [{"timestamp_ms": 1, "content": GARBLED}]},
            ["è"],
            {},
        ),
        ([{"string_map_data": {"Kommentar": {"value": "schön"}}}], ["schön"], {}),
        (
            [
                {
                    "type": "message",
                    "from_id": "u",
                    "text": [{"type": "blockquote", "text": "a"}, "b"],
                }
            ],
            ["> a\nb"],
            {},
        ),
        ({"latest_posts": [{"id": 1, "cooked": "<blockquote>a</blockquote>b"}]}, ["> a\n\nb"], {}),
        ({"latest_posts": [{"cooked_hidden": True, "cooked": "Flagged."}]}, [], {"deleted": 1}),
        ({"accounts": [{}], "statuses": [STATUS]}, ["politics\n\na\nb"], {}),
        ({"comments_media_comments": [{"string_list_data": [{"value": GARBLED}]}]}, ["è"], {}),
        (
            {
                "participants": [],
                "messages": [
                    {"timestamp_ms": 1, "content": "Ann called you.", "call_duration": 3},
                    {"timestamp_ms": 1, "content": "Liked a message"},
                    {"timestamp_ms": 1, "content": "Ann sent an attachment."},
                    {"timestamp_ms": 1, "content": "@[1000:2048:Bo Ray] no"},
                ],
            },
            ["Bo Ray no"],
            {"system-written": 2, "media-only": 1},
        ),
    ],
)
def test_other_forms_of_the_exports(opened, content, expected, skipped):
    table = opened(content)
    assert (texts(table), table.skipped) == (expected, skipped)


UPLOAD = {"timestamp": 1, "attachments": [{"data": [{"media": {"upload_ip": "192.0.2.1"}}]}]}
WORDPRESS = {"id": 2, "post": 7, "parent": 1, "content": {"rendered": "<p>a &amp; b</p>"}}
DISQUS = {"id": 2, "thread": 7, "parent": 1, "message": "<p>a &amp; b</p>", "isSpam": False}


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ([UPLOAD, UPLOAD | {"data": [{"post": "a & b"}]}], {}),
        (
            {
                "participants": [],
                "messages": [
                    {"timestamp_ms": 1, "content": "a & b", "ip": "192.0.2.1"}
                    | {"sender_name": GARBLED}
                ],
            },
            {"author": "è"},
        ),
        (
            [
                WORDPRESS
                | {"author_name": "a@example.org", "author_email": "a@example.org"}
                | {"author_ip": "192.0.2.1", "status": "trash"}
            ],
            {"parent_id": "1", "thread": "7", "state": "trash", "removed": "true"},
        ),
        (
            {
                "response": [
                    DISQUS
                    | {"isDeleted": False, "isApproved": False, "ipAddress": "192.0.2.1"}
                    | {"author": {"name": "Ann", "email": "a@example.org"}}
                ]
            },
            {"parent_id": "1", "thread": "7", "state": "held", "removed": None},
        ),
    ],
    ids=["facebook", "messenger", "wordpress", "disqus"],
)
def test_no_address_of_a_json_export_becomes_a_cell(opened, content, columns):
    table = opened(content)
    rows = table.read()
    assert (texts(table), {name: rows[0, name] for name in columns}) == (["a & b"], columns)
    assert "192.0" not in rows.write_csv()
    assert "@" not in rows.write_csv()


@pytest.mark.parametrize(
    "content",
    [
        {"name": "a", "type": "b", "id": 1}
        | {"messages": [{"type": "message", "from_id": "u", "text": "hi"}] * 50},
        {"guild": {"name": '"messages": ['}, "channel": {"name": "seeds"}}
        | {"messages": [{"content": "hi"}] * 50, "messageCount": 50},
        {"@context": ["a", {"b": "c"}], "totalItems": 50, "orderedItems": [{"object": NOTE}] * 50},
    ],
    ids=["telegram", "discord", "mastodon"],
)
def test_a_chat_too_large_to_hold_is_streamed(opened, monkeypatch, content):
    whole = opened(content).read()
    monkeypatch.setattr(json_values, "_LARGE_CHAT", 0)
    monkeypatch.setattr(json_values, "MAX_WHOLE_BYTES", 400)
    monkeypatch.setattr(files, "CHUNK_BYTES", 100)
    assert whole.height == 50
    assert opened(content).read().equals(whole)


def test_telegram_keeps_an_account_s_chats_apart(opened):
    chat = json.loads((EXPORTS / "telegram_result.json").read_bytes())
    account = opened({"chats": {"list": [chat, chat | {"id": 2}]}}).read()
    assert account["parent_id"].to_list() == [None, "1/2", None, "2/2"]


@pytest.mark.parametrize(
    "start",
    [
        "13/03/2026, 21:05 - ",
        "3/13/26, 9:05\u202fPM - ",
        "13.03.26, 21:05 - ",
        "13.03.26,\xa021:05\xa0-\xa0",
        "13/3/26 9:05 p.\xa0m. - ",
        "2026-03-13, 9:05 p.m. - ",
        "13-03-2026 21:05 - ",
        "2026/3/13 下午9:05 - ",
        "[13.03.26, 21:05:00] ",
        "[13.3.2026 klo 21.05.00] ",
        "[3/13/26, 9:05:00\u202fPM] ",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_whatsapp_in_any_date_order(opened, start, ending):
    chat = f'{start}Ann named it "a: b"\n{start}Ann: one: two\n\nthree\n{start}Bo: <you idiot>\n'
    rows = opened(chat.replace("\n", ending)).read(["text", "author", "time"]).rows()
    time = "2026-03-13 21:05:00"
    assert rows == [("one: two\n\nthree", "Ann", time), ("<you idiot>", "Bo", time)]


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("1/1/26, 9:05 - Bo: <Medien ausgeschlossen>", "media-only"),
        ("1/1/26, 9:05 - Bo: IMG-1.jpg (file attached)", "media-only"),
        ("1/1/26, 9:05 - Bo: IMG-1.jpg (file attached)\nlook", "look"),
        ('1/1/26, 9:05 - Bo "Digger" Ray: <vomit> <credit>', "<vomit> <credit>"),
        ("1/1/26, 9:05 - Bo: Missed voice call", "system-written"),
        ("1/1/26, 9:05 - Bo: location: https://maps.google.com/?q=1,2", "media-only"),
        ("1/1/26, 9:05 - Bo: look <This message was edited>", "look"),
        ("1/1/26, 9:05 - Bo: look\n[1/1/26, 9:00:00] Cy: x", "look\n[1/1/26, 9:00:00] Cy: x"),
        ("\u200e[1/1/26, 9:05:00] Bo: \u200e<attached: 01-PHOTO.jpg>", "media-only"),
        ("\u200e[1/1/26, 9:05:00] Bo: look \u200eimage omitted", "look"),
        ("\u200e[1/1/26, 9:05:00] Bo: \u200eBild weggelassen", "media-only"),
        ("[1/1/26, 9:05:00] Garden: \u200eMessages are encrypted.", "system-written"),
        ("[1/1/26, 9:05:00] Bo: \u200eThis message was deleted.", "deleted"),
    ],
)
def test_whatsapp_keeps_only_what_people_wrote(opened, line, outcome):
    table = opened(line)
    assert [*table.skipped, *texts(table)] == [outcome]


def test_whatsapp_says_when_it_guesses_the_order(opened, caplog):
    caplog.set_level("INFO")
    table = opened("3/1/26, 09:05 - Ann: a\n3/2/26, 09:05 - Ann: b\n")
    assert table.read()["time"][-1] == "2026-03-02 09:05:00"
    assert caplog.text.count("taking them as month/day") == 1


WXR = (EXPORTS / "wordpress.xml").read_text("utf-8")


def test_xml_keeps_moderators_decisions_and_no_address(opened):
    untidy = WXR.replace("[user2]", "[user2@example.org]").replace(
        "Mulch", "Mulch&nbsp;\x03<a:b/>2"
    )
    address = "<wp:comment_author_IP>192.0.2.1</wp:comment_author_IP>"
    untidy = untidy.replace("<wp:comment>", "<wp:comment>" + address)
    rows = opened("\n" + untidy).read()
    assert rows["state", "removed"].rows() == [("approved", "false"), ("trash", "true")]
    assert rows["title"][0] == "Mulch\xa0 2"
    assert "@" not in rows.write_csv()
    assert "192.0" not in rows.write_csv()
    disqus = open_table(EXPORTS / "disqus.xml").read(["state", "removed", "title"])
    assert disqus.rows() == [("approved", "false", "Mulch"), ("deleted", "true", "Mulch")]


def declaring(entities):
    return WXR.replace("<rss", f"<!DOCTYPE rss [{entities}]><rss").replace("Mulch", "&e9;")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            declaring("".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))),
            "declares XML entities",
        ),
        (declaring('<!ENTITY e9 SYSTEM "data">'), "declares XML entities"),
        (
            WXR.replace(
                "<rss", '<!DOCTYPE rss SYSTEM "><rss wordpress.org/export/>" [<!ENTITY a "b">]><rss'
            ),
            "declares XML entities",
        ),
        (WXR[:-300], "line 6: this is not valid XML"),
        (WXR.replace("Mulch", "<a>" * 200), "nested deeper"),
        ('<?xml version="1.0"?><feed/>', "unknown XML"),
        ("<br />\n<b>Warning</b>: Undefined index<br />\n" + WXR, "PHP's warnings"),
    ],
    ids=["laughs", "outside", "disguised", "cut", "deep", "other", "php"],
)
def test_faulty_xml_gets_its_cause(opened, content, message):
    with pytest.raises(InputError, match=message):
        opened(content)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(text=st.text("ab <>&]'\"é😀\n", min_size=1), chunk=st.sampled_from([7, 64, 4096]))
def test_what_xml_escapes_is_read_back(tmp_path_factory, text, chunk):
    path = tmp_path_factory.mktemp("xml") / "export"
    post = f"<disqus><post><message>x{escape(text)}x</message></post></disqus>"
    path.write_bytes(post.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        assert open_table(path, encoding="utf-8").read()["original"].to_list() == [f"x{text}x"]


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    path=st.sampled_from(sorted([*EXPORTS.glob("*.json*"), *SAMPLES.glob("y*.json")])),
    odd=st.sampled_from([None, 7, "", "\ud83d", [], [1], {}, {"a": [{}]}, True]),
    data=st.data(),
)
def test_a_field_of_any_type_gives_rows_or_a_message(tmp_path_factory, path, odd, data):
    inner = value = json.loads(path.read_bytes())
    *way, last = data.draw(st.sampled_from(list(paths_in(value))[1:]))
    for key in way:
        inner = inner[key]
    inner[last] = odd
    (copy := tmp_path_factory.mktemp("odd") / "export").write_text(json.dumps(value))
    try:
        table = open_table(copy)
        assert table.read().shape == (table.estimated_rows, len(table.columns))
    except InputError as error:
        assert str(copy) in str(error)


UNCLEAN = "id,words\n1,<p>Fish &amp; chips</p>\n2,Youâ€™re in\n3,a <b and  c\n4,Привет\n5,\n"


def test_a_table_s_text_is_never_altered_unasked(opened, caplog):
    table = opened(UNCLEAN)
    assert table.read([table.text_column("words")])[0, 0] == "<p>Fish &amp; chips</p>"
    table.read()
    assert caplog.text.count("look like HTML and garbled text") == 1


def test_the_option_converts_it(opened, caplog):
    table = opened(UNCLEAN, clean_text=True)
    found = table.read([table.text_column("words")])["words"].to_list()
    assert found == ["Fish & chips", "You’re in", "a <b and  c", "Привет", None]
    assert table.fingerprint() != opened(UNCLEAN).fingerprint()
    assert not caplog.text


def test_plain_comments_get_no_notice(opened, caplog):
    texts(opened("text\nI <3 R&D\nПривет 😀😀\nNÃO é\n"))
    assert "look like" not in caplog.text
