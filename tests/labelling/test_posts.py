import pytest

from vbspider.analysis import Options, analyse

URL = "https://boats.example/t/7"
SAID = [
    ("reed_42", "The mooring fees are going up again, and nobody at the harbour office can tell me why."),
    ("marlin", "They are dredging the inner basin this winter. That has to be paid for somehow."),
    ("oyster", "I moved to the river last year, and I have not missed the marina for a single day."),
    ("tern", "Ask for the yearly rate. It is a good deal lower if you pay before March."),
]


def post(number, name, text, head="<time>{time}</time>"):
    head = head.format(time=f"{number} April 2025, 10:12", number=number, id=500 + number, parent=499 + number)
    user = f'<a class="username" href="/user/{name}">{name}</a>'
    body = f'<div class="post-body"><p>{text}</p></div>'
    return f'<div class="post" id="p{500 + number}"><div>{user} {head}</div>{body}</div>'


def read(render, posts):
    html = f"<title>Mooring fees</title><h1>Mooring fees</h1><div id=posts>{''.join(posts)}</div>"
    return analyse(render(html, URL), Options("thread")).item


@pytest.mark.parametrize(
    ("head", "permalink"),
    [
        ('<a href="/post/{id}"><time>{time}</time></a>', "https://boats.example/post/{}"),
        ('<time>{time}</time> <a href="/goto?p={id}">#{number}</a>', "https://boats.example/goto?p={}"),
        ('<time>{time}</time> <a href="#p{parent}">Parent</a> <a href="#p{id}">Link</a>', URL + "#p{}"),
        ('<time>{time}</time> <a href="/quote?p={id}">Quote</a> in reply to <a href="#p{parent}">#{parent}</a>', None),
        ('<a href="/archive/2025/04"><time>{time}</time></a>', None),
    ],
    ids=["date", "counter", "anchor", "others' links", "shared link"],
)
def test_a_post_has_its_permalink(render, head, permalink):
    item = read(render, [post(number, *said, head) for number, said in enumerate(SAID, 1)])
    assert [one.url for one in item.posts] == [permalink and permalink.format(number) for number in range(501, 505)]


def test_replies_that_the_page_has_twice_come_once(render):
    posts = [post(number, *said) for number, said in enumerate(SAID, 1)]
    item = read(render, posts + posts[1:])
    assert [(one.author, one.content) for one in item.posts] == SAID
    assert item.content.count(SAID[1][1]) == 1


def test_the_same_words_at_another_time_or_by_another_member_are_another_post(render):
    said = [*SAID, ("marlin", SAID[1][1]), ("plover", SAID[1][1])]
    item = read(render, [post(number, *one) for number, one in enumerate(said, 1)])
    assert [(one.author, one.content) for one in item.posts] == said
