from agent.live.lessons import LessonFolder


def test_any_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    folder, names = LessonFolder(tmp_path / "people"), ["P01", "../P01", "P 01", "CON", "李" * 128]
    for name in names:
        folder.save(name, name.encode())
    assert [folder.load(name.lower()) for name in names] == [name.encode() for name in names]
    assert [path.name for path in tmp_path.iterdir()] == ["people"]


def test_lessons_that_were_set_aside_are_unused_but_never_lost(tmp_path):
    folder = LessonFolder(tmp_path)
    folder.save("P01", b"first")
    folder.set_aside("P01")
    assert (folder.load("P01"), LessonFolder(tmp_path).load("P01")) == (None, b"first")
    folder.save("P01", b"second")
    assert folder.load("P01") == b"second"
    assert [path.read_bytes() for path in tmp_path.glob("*.old")] == [b"first"]
