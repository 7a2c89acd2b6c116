"""The paths of pictures, as disks spell them and as links lead to them."""

from unicodedata import normalize

import pytest

from sulearn.tabular.columns.ids import UNKNOWN
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.options import ReadOptions


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(path.name)
    return path


@pytest.mark.parametrize("in_cell", ["NFC", "NFD"])
@pytest.mark.parametrize("of_folder", ["NFC", "NFD"])
@pytest.mark.parametrize("of_file", ["NFC", "NFD"])
def test_accents_match_however_they_are_stored(tmp_path, in_cell, of_folder, of_file):
    picture = touch(tmp_path / normalize(of_folder, "été") / normalize(of_file, "café 한.jpg"))
    table = "id,photo\na,été/café 한.jpg\nb,été\\café 한.jpg\nc,été/cafe 한.jpg\n"
    (tmp_path / "items.csv").write_text(normalize(in_cell, table), "utf-8")
    options = ReadOptions(encoding="utf-8")
    paths = read_items(tmp_path / "items.csv", "id", options, image=["photo"]).frame["photo"]
    assert picture.samefile(paths[0])
    assert picture.samefile(paths[1])
    assert not (tmp_path / paths[2]).exists()


def test_an_id_that_goes_through_a_link_finds_its_photo(tmp_path):
    for name in ("photos/june/a.jpg", "photos/may/a.jpg", "disk/b.jpg"):
        touch(tmp_path / name)
    (tmp_path / "photos/latest").symlink_to("may")
    (tmp_path / "new").symlink_to("disk")
    index = read_items(tmp_path / "photos", "file", ReadOptions(), more=[tmp_path / "new"]).index
    assert index.ids[:2] == ["june/a.jpg", "may/a.jpg"]
    found = index.find(["latest/a.jpg", "../new/b.jpg", "latest/b.jpg", "a.jpg", ""])
    assert found.tolist() == [1, 2, UNKNOWN, UNKNOWN, UNKNOWN]
