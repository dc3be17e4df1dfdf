import pytest

from agent.errors import UserError
from agent.language.reader import Language

GESTURES = {"wave": "emblem", "salute": "emblem"}


def edited(folder, name, text):
    (folder / "language").mkdir(exist_ok=True)
    (folder / "language" / name).write_text(text, encoding="utf-8")
    return Language(folder, GESTURES)


def test_a_model_folders_phrases_come_before_the_shipped_ones(tmp_path, read):
    table = "My words\n\nGesture;Phrases;Not Before\nSalute + nod;Aye *Captain | report+;card\nnone;hello;\n"
    language = edited(tmp_path, "phrases.csv", table)
    found = read("Hello. Aye captain. Reporting! Report card. Bye.", language=language)
    assert [(word, intent.name) for word, intent in found] == [
        ("captain.", "salute"),
        ("Reporting!", "salute"),
        ("Bye.", "wave"),
    ]


def test_a_model_folder_adds_nouns_and_changes_them(tmp_path, read):
    language = edited(
        tmp_path, "things.csv", 'shape,extents,nouns\nArch,"1,5 x 2 x 1",Flux Capacitor | window\nnone,,ball'
    )
    found = [
        i.referent for _, i in read("A flux capacitor, a window, a ball, a door.", language=language) if i.referent
    ]
    assert [(referent.name, referent.shape) for referent in found] == [
        ("flux capacitor", "arch"),
        ("window", "arch"),
        ("door", "flat"),
    ]
    assert found[0].extents == (1.5, 2, 1)


def test_a_word_added_to_a_class_is_in_the_classes_that_include_it(tmp_path, read):
    language = edited(tmp_path, "classes.csv", "class,words\nturning,yaw+\n")
    assert "yawing" in language.classes["verb"]
    assert read("It is yawing left.", language=language)[0][1].direction == (1, 0, 0)


def test_a_shape_that_a_model_folder_lacks_is_not_drawn(tmp_path, read):
    (tmp_path / "shapes.csv").write_text("shape,extents\nflat,1 x 1 x 0.1\n")
    found = read("A ball and a door.", language=Language(tmp_path, GESTURES))
    assert [intent.referent.name for _, intent in found if intent.referent] == ["door"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("phrases.csv", "gesture,phrases\nwaev,hi", "line 2: there is no gesture 'waev'"),
        ("phrases.csv", "gesture,phrases,strength\nwave,hi,7", "from 0 to 1"),
        ("phrases.csv", "gesture,phrases,aftr\nwave,hi,a", "unknown column `aftr`"),
        ("phrases.csv", "gesture,phrases\nwave,<greeting>", "no class `<greeting>`"),
        ("phrases.csv", "gesture,phrases\nwave,<verb> <verb> <verb>", "spellings"),
        ("things.csv", "shape,extents,nouns\nblob,1 x 1 x 1,a", "there is no shape 'blob'"),
        ("things.csv", "shape,extents,nouns\nbox,1 x 0,a", "width x height x depth"),
        ("things.csv", "shape,nouns\nbox,a", "no `extents` column"),
        ("modifiers.csv", "words,along\nlanky,0", "above 0"),
    ],
)
def test_a_mistake_in_a_table_is_named(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        edited(tmp_path, name, text)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("Der Turm ist links.", True),
        ("La tour est à gauche.", True),
        ("塔在左边。", True),
        ("Башня слева.", True),
        ("Der Turm ist nicht links.", False),
        ("塔は左边ではありません。", False),
    ],
)
def test_a_model_folders_phrases_apply_in_any_language(tmp_path, read, text, points):
    language = edited(tmp_path, "phrases.csv", "gesture,phrases\npoint left,links | à gauche | 左边 | слева\n")
    assert [intent.direction for _, intent in read(text, language=language)] == [(1, 0, 0)] * points


def test_a_model_folders_nouns_apply_in_any_language(tmp_path, read):
    language = edited(tmp_path, "things.csv", "shape,extents,nouns\ncylinder,6 x 26 x 6,Turm\n")
    assert [intent.referent.shape for _, intent in read("Das ist der Turm.", language=language)] == ["cylinder"]


def test_a_model_folder_adds_rules_for_directions_negation_and_speech(tmp_path, read):
    edited(tmp_path, "directions.csv", "rule,gesture,words,governor\nhelm left,point,left,helm\n")
    edited(tmp_path, "negation.csv", "effect,phrases\ndenies,belay\n")
    language = edited(tmp_path, "spoken.csv", "kind,written,said,plural\nsuffix,kn,knot,knots\n")
    assert [len(read(text, language=language)) for text in ("Helm left.", "Belay helm left.")] == [1, 0]
    assert language.reader().feed("Make 5 kn.", False)[0].spoken == "Make five knots."
