"""Several files of items as one table."""

import pandas as pd
import pytest
from PIL import Image

from sulearn.tabular.columns.items import read_items
from sulearn.tabular.options import ReadOptions

OLD = "id,size,shade,note\n007,1.5,dark,a\n008,2.5,pale,b\n"
NEW = pd.DataFrame({"Shade": ["pale", "dark"], "ID": ["008", "009"], "size": [2.5, 3.125], "x": 1})


def read(first, *more, **keywords):
    key = "file" if first.is_dir() else "id"
    return read_items(first, key, ReadOptions(), more=more, **keywords)


@pytest.mark.parametrize("name", ["new.csv", "new.parquet", "new.xlsx"])
def test_columns_match_by_name_and_a_repeated_row_counts_once(write, tmp_path, name):
    save = {".csv": NEW.to_csv, ".parquet": NEW.to_parquet, ".xlsx": NEW.to_excel}
    save[(tmp_path / name).suffix](tmp_path / name, index=False)
    items = read(write(OLD), tmp_path / name, ignore=["note"])
    assert items.index.ids == ["007", "008", "009"]
    assert items.frame.to_dict("list") == {
        "size": [1.5, 2.5, 3.125],
        "shade": ["dark", "pale", "dark"],
    }


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("id,size,note\n009,1,c\n", "lacks columns that .* has: 'shade'"),
        ("id,size,shade,note\n008,9,pale,b\n", "different values under the same ids: '008'"),
        ("id,size,shade,note\n009,1,pale,b\n009,2,pale,b\n", "new.csv repeats ids"),
        ("id,size,shade,note\nc,1,,\nd,2,,\ne,4,,\nTotal,7,,\n", "row 5 .*holds the totals"),
    ],
)
def test_files_that_do_not_go_together_are_refused(write, new, message):
    with pytest.raises(ValueError, match=message):
        read(write(OLD), write(new, "new.csv"))


@pytest.mark.parametrize("listed", [False, True])
def test_pictures_of_one_name_in_two_folders_stay_apart(tmp_path, listed):
    folders = [tmp_path / "old", tmp_path / "new"]
    for folder in folders:
        folder.mkdir()
        Image.new("RGB", (4, 4)).save(folder / "a.png")
        (folder / "list.csv").write_text(f"id,photo\n{folder.name},a.png\n")
    items = read(*(f / "list.csv" for f in folders), image=["photo"]) if listed else read(*folders)
    assert items.index.ids == (["old", "new"] if listed else ["a.png", "../new/a.png"])
    found = [(tmp_path / path).resolve() for path in items.frame.iloc[:, 0]]
    assert found == [folder.resolve() / "a.png" for folder in folders]
