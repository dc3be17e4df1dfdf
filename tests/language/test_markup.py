import pytest


def said(language, text):
    return " ".join(clause.spoken for clause in language.reader().feed(text, False) if clause.tokens)


def acted(language, text):
    return [i.name for clause in language.reader().feed(text, False) for i in clause.intents if i.forced]


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("<think>Go left? No.\n\nRight.</think>\n\nGo right.", "Go right."),
        ("<THINKING>Go left.</THINKING>Go right.", "Go right."),
        ("Go right. <think>Or was it", "Go right."),
        ("<|channel|>analysis<|message|>Left?<|end|><|channel|>final<|message|>Go right.", "Go right."),
        ('<speak>Go <prosody rate="slow">right</prosody>.<break time="1s"/>Now.</speak>', "Go right. Now."),
        ('It is <sub alias="aluminium">Al</sub>.', "It is aluminium."),
        ("<ul><li>Tea</li><li>Fish &amp; chips</li></ul><!-- no -->", "Tea. Fish and chips."),
        ("See [the map](https://a.org/map_(2)) first.", "See the map first."),
        ("Type this:\n```sh\nturn left\n```\nThen wait.", "Type this: Then wait."),
        ("Press `Enter` after `rm -r x`.", "Press Enter after."),
        ("## Plan\n- Rest.\n---\n> Eat.", "Plan. Rest. Eat."),
        ("Go ~~left~~ right.", "Go right."),
        ("<details open>See <https://a.org/b>.</details>", "See a link."),
        ("\x1b[1;32mGo\x1b[0m right.", "Go right."),
        ("It is so[1][2].", "It is so."),
        ("If a < b then stop.", "If a less than b then stop."),
    ],
)
def test_reasoning_markup_and_code_are_silent(language, text, spoken):
    assert said(language, text) == spoken


@pytest.mark.parametrize(
    ("text", "acts"),
    [
        ("*waves happily* Good day. Come in.", ["wave", "smile"]),
        ("Good day. (Nods.) Come in.", ["nod"]),
        ("Good day. [sighs] Come in.", ["frown"]),
        ("[excited] Good day. Come in.", ["smile"]),
        ("Good day. *straightens the papers* Come in.", []),
        ("Good day. (a long pause) Come in.", []),
        ("Good day. (pauses for 1.5 seconds) Come in.", []),
        ("Good day *shrugs*. Come in.", ["shrug"]),
        ("Good day. Come in. _smiles and points to the left_", ["smile", "point"]),
        ("Good day. *pauses, not smiling* Come in.", []),
    ],
)
def test_a_stage_direction_is_silent_and_acted_where_it_can_be(language, text, acts):
    assert (said(language, text), acted(language, text)) == ("Good day. Come in.", acts)


@pytest.mark.parametrize(
    "text",
    [
        "Light moves in *waves*.",
        "*Waves* carry energy.",
        "I am *happy* to help.",
        "She *smiles* a lot.",
        "*Always* check.",
        "Press **Pause** now.",
        "The lift (opens at nine) is here.",
        "A good (happy) mood.",
    ],
)
def test_emphasis_and_real_parentheses_are_said(language, text):
    assert (said(language, text), acted(language, text)) == (text.replace("*", ""), [])


def test_the_text_keeps_its_markdown_and_loses_its_reasoning(language):
    clauses = language.reader().feed("<think>Hm.</think>\n*nods* See [this](a.org), **now**.", False)
    assert "".join(clause.text for clause in clauses) == "See [this](a.org), **now**."


def test_reasoning_is_not_acted_out(read):
    assert read("<think>Turn left. [wave]</think>") == []


@pytest.mark.parametrize(
    "start", ["It takes <5 minutes. ", "If a<b then stop. ", "Open my_file now. ", "So 2*3 is 6. "]
)
def test_a_sign_that_opens_no_markup_holds_back_no_speech(language, start):
    assert [clause.text for clause in language.reader().feed(start, True)] == [start]
