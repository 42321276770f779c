import re
import tomllib

import pytest

from beltsort.drivers.grbl.syntax import parse_template
from beltsort.drivers.grbl.template import placeholders
from beltsort.drivers.registry import build_driver
from beltsort.errors import SetupError
from tests.drivers.grbl_bench import ROOT, example

EXAMPLE = example("grbl.toml") | {"driver": "grbl", "port": "COM3"}
GRAB, TURN = "G1 X{center} Y-{width} F3000", "G1 Z-{turn} F600"


def sent(source, start=-290, end=-254, turn=180):
    values = placeholders(start, end, turn)
    return [line.text(values) for line in parse_template(source, -290, -14).lines]


def test_each_motion_carries_its_units_mode_and_feed():
    assert sent("G21 G90\nF900\nG1 X{start}\n\ny{end}\nM3 S1000\nG4 P.25\nZ-{turn}\nG0 A1\nM5") == [
        "G21 G90 G94 G54 G1 X-290.000 F900",
        "G21 G90 G94 G54 G1 Y-254.000 F900",
        "M3 S1000",
        "G4 P0.25",
        "G21 G90 G94 G54 G1 Z-180.000 F900",
        "G21 G90 G94 G54 G0 A1.000",
        "M5",
    ]


def test_a_minus_sign_negates_the_placeholder():
    (line,) = sent("G0 X-{center} Y-{width} Z-{turn}", start=-10, end=-22.5, turn=0)
    assert line.endswith("X16.250 Y-12.500 Z0.000")


def test_comments_never_reach_the_controller():
    commented = f"(ready? ~)\r\n{GRAB} ; go! {{nonsense}} \x18\r\n{TURN} (180°, $5)"
    assert sent(commented) == sent(f"{GRAB}\n{TURN}")


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("G91 G0 X5", "G91 makes moves relative"),
        ("G091", "G91 makes moves relative"),
        ("g 20", "G20 switches to inches"),
        ("G92 X0", "G92 changes an offset"),
        ("G10 L2 P1 X0", "G10 changes an offset"),
        ("G55", "G55 leaves the G54"),
        ("G28", "G28 goes to a point"),
        ("G38.2 Y-5", "G38.2 raises an alarm"),
        ("G38.3 Y-5 F100", "G38.3 is not supported"),
        ("G2 X1 Y1 R5", "G2 is not supported"),
        ("M0", "M0 pauses"),
        ("$H", "$ commands"),
        ("M8 !", "'!' as a real-time"),
        ("M8 ~", "'~' as a real-time"),
        ("M8 \x18", "as a real-time"),
        ("G0 X\u22125", "as a real-time"),
        ("M8 (open", "expected a letter"),
        ("G0 X{centre}", "'centre' is no placeholder"),
        ("G0 X{center:.1f}", "is no placeholder"),
        ("G0 X{center", "expected a letter"),
        ("G0 X1{center}", "expected a letter"),
        ("G1 X1 F{width}", "only follow an axis"),
        ("G0 X1 X2", "X occurs twice"),
        ("M8 M9", "can't share a line"),
        ("G4", "write a wait"),
        ("G4 P1 X1", "write a wait"),
        ("G1 X1 F0.0001", "F0 is too low"),
        ("G0 X" + "9" * 400, "too large"),
        ("G0 Z0", "only Z{turn} on line 3 may move the wrist"),
    ],
)
def test_a_line_that_cannot_be_verified_stops_start_up_by_number(line, why):
    with pytest.raises(SetupError, match=rf"^arms.gantry.reverse: line 2\b.*{re.escape(why)}"):
        build_driver("gantry", EXAMPLE | {"reverse": f"{GRAB}\n{line}\n{TURN}"})


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("", "needs two of"),
        (f"G0 X{{center}}\n{TURN}", "needs two of"),
        (f"{GRAB}\nG1 Z-180", "no line has {turn}"),
        (f"{GRAB}\n{TURN}\n{TURN}", "line 3: only Z{turn} on line 2"),
        (f"X{{start}}\n{GRAB}\n{TURN}", "line 1, 'X{start}': no G0 or G1"),
        (f"G1 X{{start}}\n{GRAB}\n{TURN}", "line 1, 'G1 X{start}': G1 needs a feed"),
    ],
)
def test_a_template_that_cannot_make_a_move(source, why):
    with pytest.raises(ValueError, match=re.escape(why)):
        sent(source)


def test_a_line_is_measured_at_the_furthest_slot():
    source = "G1 X{start} Y{end} A{center} B{width} C{end} Z{turn} F3000"
    parse_template(source, 1, 999)
    with pytest.raises(ValueError, match=r"line 1, .* up to 8. characters"):
        parse_template(source, 1, 1000)


@pytest.mark.parametrize(("key", "value"), [("pitch_mm", 0), ("slots", 1), ("slots", "many")])
def test_a_bad_belt_is_refused_by_key(key, value):
    with pytest.raises(SetupError, match=rf"^arms.gantry.{key}: [^;]*$"):
        build_driver("gantry", EXAMPLE | {key: value})


def test_the_templates_in_the_manual_are_valid():
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/grbl.md").read_text(), re.S)
    assert blocks
    for block in map(tomllib.loads, blocks):
        table = EXAMPLE | (example("grblhal.toml") if "gauge" in block else {}) | block
        build_driver("gantry", block["arms"]["gantry"] if "arms" in block else table)


@pytest.mark.parametrize(
    ("park", "why"),
    [
        ("G0 X0\nG0 Y-{width}", "line 2: parking belongs to no move"),
        ("M9", "line 1: parking must leave the outputs and the wrist"),
        ("G0 Z0", "line 1: parking must leave the outputs and the wrist"),
        ("G28", "line 1, 'G28': G28 goes to a point"),
    ],
)
def test_a_park_that_could_upset_the_next_move_is_refused(park, why):
    with pytest.raises(SetupError, match=rf"^arms.gantry.park: {re.escape(why)}"):
        build_driver("gantry", EXAMPLE | {"park": park})


@pytest.mark.parametrize(("pitch", "start", "end"), [(12, 107, 153), (-12, 93, 47)])
def test_the_margin_widens_the_jaws_by_half_on_each_side(pitch, start, end):
    options = build_driver("gantry", EXAMPLE | {"first_slot_mm": 100, "pitch_mm": pitch}).options
    expected = {"start": start, "end": end, "center": (start + end) / 2, "width": 46, "turn": 0}
    assert options.values(2, 5, 0) == expected


@pytest.mark.parametrize(
    ("before", "after", "resting", "ends_clear"),
    [
        ("M8", "M9", [], True),
        ("M8\nM9", "M8", ["M8"], False),
        ("M9", "M8\nG0 A0", ["M8"], True),
        ("M3 S1000\nM9\nM5", "M3\nM8\nM5", ["M8"], True),
        ("M5\nM9\nM4 S500", "M5\nM8\nM4", ["M8", "M4 S500"], False),
        ("M3 S90", "S10", ["M3 S10"], False),
        ("M4\nM9", "M7\nM8\nM3", ["M7", "M8", "M3"], False),
    ],
)
def test_the_end_of_a_template_says_how_the_outputs_rest(before, after, resting, ends_clear):
    template = parse_template(f"{GRAB}\n{before}\n{TURN}\n{after}", -290, -14)
    assert [line.text({}) for line in template.resting_lines] == resting
    assert template.ends_clear == ends_clear
