"""Headers, and the choice of columns."""

import pytest

from tests.formats.sheets.reading import read, refusal, skipped


@pytest.mark.parametrize(
    "name",
    [
        *("HEIGHT", "SampleHeight", "heightmm", "Initial height h0 [mm]", "Probenhöhe", "Vyska"),
        *("Hauteur (mm)", "altura/mm", "h0", "H [mm]", "h₀", '"Proben-\nhöhe"', "试样高度"),
    ],
)
def test_names_of_the_heights(name):
    assert read(f"id;mass;{name};width\nU;1;40;5\nV;3;7;5").heights == [40, 7]


@pytest.mark.parametrize(
    "other",
    ["Age (h)", "h/d", "Height/diameter", "Height tolerance", "Weight", "H", "Δh", "Sollhöhe"],
)
def test_names_that_are_not_the_heights(other):
    assert read(f"id;{other};height\nU;1;40\nV;3;7").heights == [40, 7]


@pytest.mark.parametrize(
    "top",
    [
        "Specimen heights\nSample;Mass;Height",
        "Nominal height;300\nOrder;4711;12\n\nSample;Mass;Height",
        "Method;;Height check\nRoom;;21\nSample;Mass;Height",
        "Height:;300;mm\n" + "Lab;North;7\n" * 15 + "Sample;Mass;Height",
        "Sample;Mass;Dimensions\n;;Height\n;[g];[mm]",
        "Sample;Mass;Height\n;m;h0\n-;g;mm",
        "Sample;Mass;Height\n;dry;measured\n\n;g;mm",
        ";;Height\nSample;Mass;h",
        "Sample height:;see below\nOrder;4711\nSample;Mass;H",
        "Height;as received\nSpeed;2;mm/min\nSample;Dimensions\n;Mass;H",
        "Height;as received\nSpeed;2;mm/min\nSample;Mass;h0",
        "Probe;Masse;Höhe\nSample;Mass;Height",
    ],
)
def test_letterheads_and_headers_over_several_rows(top):
    batch = read(f"{top}\nU1;5;40\nU2;6;7")
    assert (batch.heights, batch.ids) == ([40, 7], ["U1", "U2"])
    assert batch.source["skipped_count"] == top.count("\n")


def test_a_form_that_numbers_its_columns():
    batch = read("No;Sample;Mass;Height\n1;2;3;4\n1;U;5;40")
    assert (batch.heights, skipped(batch)) == ([40], {2: "header"})


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("No.;Batch id;Sample name;height\n1;b;U;40\n2;b;V;7", ["U", "V"]),
        ("Name;Sample ID;height\nx;17;40\ny;12;7", ["17", "12"]),
        ("height;Probennummer\n40;17\n7;12", ["17", "12"]),
        ("Nr;Grade;height\n1;C30;40\n2;C30;7", ["1", "2"]),
        (";Cast;Core;height\n;2026-01-02;U;40\n;2026-01-03;V;7", ["U", "V"]),
        ("height;remark\n40;fine\n7;chipped", None),
        ("Lab ref;height\n17;40\n12;7", ["17", "12"]),
        ("Legend;Nr;h0\n;1;40\n;2;7\n\nx;;23,5\ns;;23,3\nν;;99,3", ["1", "2"]),
        ("H1;a;40\nH2;c;7", ["H1", "H2"]),
        ("Sample;Type;Size\nB;AR;40\nC;HT;7", ["B", "C"]),
        ("id;Size;;Mass\n;Width;Height;\n;mm;mm;g\nU;3;40;5\nV;4;7;6", ["U", "V"]),
        (";U;V\nHeight;40;7", ["U", "V"]),
        ("1;40\n2;7", ["1", "2"]),
        ("40;U\n7;V", ["U", "V"]),
        ("id;length\n17;40\n12;7", ["17", "12"]),
        ("Size check\nOrder;4711\n\nNo;Core;Size\n;;mm\n1;U;40\n2;V;7", ["U", "V"]),
        ("Heights of tray 4\nU;40\nV;7", ["U", "V"]),
    ],
)
def test_ids(text, ids):
    batch = read(text)
    assert (batch.heights, batch.ids) == ([40, 7], ids)


@pytest.mark.parametrize(
    "text",
    [
        "id;length;thickness\nU;40;2\nV;7;3",
        "id;Initial height;Final height\nU;40;39\nV;7;6",
        "id;Height;\n;before;after\nU;40;39\nV;7;6",
        "id;Height;;\n;1;2;3\nU;40;39;41\nV;7;6;7",
        "1;U\n2;V\n3;W",
        "1;U\n2;V\n4;W",
        "pos;colour\n4;red\n2;blue",
        "row;colour\n11;red\n12;blue",
        "No.\n1\n2\n3",
        "id;Mass (g)\nU;40\nV;7",
        "Specimen heights\nNo;Mass;Length\n1;40;3\n2;7;5",
        "17;40\n12;7",
        "id,a,b\nx,1,2\ny,2,1",
        "U;1;40\nV;2;7\nW;3;5",
        "a,b\n1,2\n2,1",
        "length,width\n1,40\n2,7\n3,5",
        "id;Weight\nU;40\nV;7",
        "id;Nominal height;Length\nU;40;41\nV;40;39",
        "id;Age;Length\n;h;mm\nU;24;40\nV;48;7",
        "id;Height;;Mass\nU;40;41;5\nV;7;6;3",
        "id;Height;\n;mm;mm\nU;40;41\nV;7;6",
        "height\tmass\n1\t40\t5\n2\t7\t3",
        "Core 7\nCore 2\nCore 5",
    ],
)
def test_the_height_column_is_never_guessed(text):
    message = refusal(text)
    assert message.startswith("ambiguous_sheet")
    assert "height_column=" in message


@pytest.mark.parametrize("wanted", ["3", "thickness", "THICKNESS (mm)"])
def test_a_column_by_name_or_number(wanted):
    batch = read("Run;7\nid;Length;Thickness (mm);lot\nU;40;2;a\nV;7;3;b", height_column=wanted)
    assert (batch.heights, batch.ids) == ([2, 3], ["U", "V"])


def test_the_id_column_option():
    sheet = "id;height;lot\nU;40;a\nV;7;b"
    assert read(sheet, id_column="lot").ids == ["a", "b"]
    assert read(sheet, id_column="none").ids is None
    assert read("17;40\n12;7", id_column="1").heights == [40, 7]


def test_an_empty_height_column_does_not_hand_over_to_another():
    assert "row 2: 'U' has no height" in refusal("id;height;mass\nU;;40\nV;;7")


def test_an_unknown_name_over_running_numbers():
    batch = read("Pokus;Rozměr\n1;40\n2;7\n3;5", height_column="2")
    assert (batch.heights, batch.ids) == ([40, 7, 5], ["1", "2", "3"])


def test_a_sideways_table_lists_the_columns_that_it_skips():
    batch = read(";U;V;Mean\nHeight;40;8;24")
    assert (batch.heights, skipped(batch)) == ([40, 8], {2: "column 4: summary"})


def test_tables_side_by_side():
    sheet = "id;height;;id;height\nU;40;;X;3\nV;7;;;"
    assert "second table in columns D and E" in refusal(sheet)
    batch = read(sheet, height_column="5")
    assert (batch.heights, batch.ids, skipped(batch)) == ([3], ["X"], {3: "beside the table"})


def test_a_stray_cell_far_to_the_right_is_no_header():
    assert read(";" * 600 + "stray\nid;height\nU;40\nV;7").heights == [40, 7]
