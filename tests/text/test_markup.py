import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairhearing.text.markup import visible_text

DISCOURSE_QUOTE = """<aside class="quote no-group" data-username="ann">
<div class="title">
<div class="quote-controls"></div>
<img alt="" src="/a.png" class="avatar"> ann:</div>
<blockquote>
<p>Go home<br>
now</p>
</blockquote>
</aside>
<p>That was rude <img src="/f.png" class="emoji" alt=":frowning:"></p>"""


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("", ""),
        ("<p>Fish &amp; chips</p><p>by the sea</p>", "Fish & chips\n\nby the sea"),
        ('<a class="mention">@<span>ann</span></a> you&#39;re in', "@ann you're in"),
        ("id<b>io</b>t", "idiot"),
        ("I <3 you, and 1 < 2 & 3 > 2", "I <3 you, and 1 < 2 & 3 > 2"),
        ("&amp;lt;b&amp;gt;", "&lt;b&gt;"),
        ("one<br>two<br /><br>three", "one\ntwo\n\nthree"),
        ("one\r\n\r\n\r\n<em>two</em>\nthree", "one\n\ntwo\nthree"),
        ("<ul>\n<li>a</li>\n<li>b</li>\n</ul>", "a\nb"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("<style>p {}</style><script>x()</script><!-- note -->seen", "seen"),
        ("he said <q>go</q>", 'he said "go"'),
        ("<blockquote>a<blockquote>b</blockquote></blockquote>c", "> a\n\n> > b\n\nc"),
        (DISCOURSE_QUOTE, "> Go home\n> now\n\nThat was rude :frowning:"),
        (
            '<aside class="onebox" data-onebox-src="https://a.example"><h3>War</h3></aside>See',
            "https://a.example\n\nSee",
        ),
        ('<meta charset="latin-1">café 😂', "café 😂"),
        ("</body></html>after the end", "after the end"),
        ("<b>half \ud83d", "half \ufffd"),
        ("<b>a\0b</b> c", "a\ufffdb c"),
    ],
)
def test_the_text_is_what_a_reader_sees(markup, text):
    assert visible_text(markup) == text


def test_no_depth_of_tags_hides_a_text():
    assert visible_text("<div><b>" * 5000 + "idiot") == "idiot"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["C"])))
def test_escaped_text_keeps_its_words(text):
    assert visible_text(f"<p>{html.escape(text)}</p>").split() == text.split()


def test_one_post_leaves_nothing_for_the_next():
    for unclosed in ("<script>a", "<blockquote><!-- a", "<plaintext>a", "<a href='"):
        visible_text(unclosed)
        assert visible_text("<b>b</b>") == "b"
