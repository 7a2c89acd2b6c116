import numpy as np
import pytest

from sulearn.experiments.data.read_arff import read

WEKA = """% As Weka writes it, and as people type it.
@RELATION\tripe fruit
@ATTRIBUTE\tweight\tREAL  % in grams
@attribute ripeness integer [0,1]
@attribute picked date "dd/MM/yyyy HH:mm"
@attribute 'grower\\'s field' { 'Top Acre', "Low, wet" }
@attribute unmeasured numeric
@attribute unasked {yes,no}
@attribute remark string
@attribute kind{apple,pear}
@data
120.5,0.25,'02/01/1970 12:00','Top Acre',?,?,'50% red',apple

98,0.75,?,"Low, wet",?,?,fine,pear
"""


@pytest.fixture
def load(tmp_path):
    def run(text, **source):
        (tmp_path / "fruit.arff").write_text(text)
        return read(tmp_path / "fruit.arff", {"target": "kind", **source})

    return run


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_what_weka_reads_is_read_whole(load, newline):
    raw = load(WEKA.replace("\n", newline))
    np.testing.assert_array_equal(
        raw.features, [[120.5, 0.25, 1.5, 1, 0], [98, 0.75, np.nan, 0, 1]]
    )
    assert raw.classes.tolist() == ["apple", "pear"]
    assert raw.left_out == ["unmeasured", "unasked", "remark"]


@pytest.mark.parametrize("ending", [",", " , ", ",{1}", " {1.0}"])
def test_a_last_comma_or_a_weight_of_one_changes_nothing(load, ending):
    raw = load(WEKA.replace("',apple", f"',apple{ending}").replace("e,pear\n", f"e,pear{ending}\n"))
    np.testing.assert_array_equal(raw.features, load(WEKA).features)
    assert raw.classes.tolist() == ["apple", "pear"]


def test_only_openml_s_ids_may_be_absent(load):
    assert load(WEKA, ignore_if_present=["grower's field", "gone"]).features.shape == (2, 3)
    with pytest.raises(ValueError, match="no column 'gone'"):
        load(WEKA, ignore=["gone"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("98,", "heavy,", "line 14: .*not a number"),
        ("fine,pear", "fine,plum", "line 14: .*not among"),
        ("fine,pear", "fine,pear,{0.5}", "line 14: the row has the weight 0.5"),
        ("120.5,", "", "line 12: .*one value for each"),
        ("remark string", "remark relational", "line 9: the type of 'remark'"),
        ("{yes,no}", "{" + "".join(f"v{i}," for i in range(60)) + "not sure}", "line 8: .*quotes"),
        ("unasked", "weight", "line 8: a second column is named 'weight'"),
        ("02/01/1970", "1970-01-02", "'picked' holds '1970-01-02 12:00'"),
        ("@data", "", "expected @relation"),
    ],
)
def test_a_fault_is_named_with_its_line(load, old, new, message):
    with pytest.raises(ValueError, match=message):
        load(WEKA.replace(old, new))
