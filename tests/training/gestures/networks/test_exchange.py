"""Networks as HUGIN .net and BIF files."""

import gzip
from importlib.resources import files

import numpy as np
import pyagrum
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import UserError
from agent.planner.gnetic.learned import SpeakersManifest
from agent.planner.planner import Planner
from agent.training.gestures.corpus.reading import vocabulary
from agent.training.gestures.folder import ModelFolder
from agent.training.gestures.networks.exporting import export_network
from agent.training.gestures.networks.importing import import_network

KNOWN = vocabulary()
NET = """net { }
node role { states = ("the giver" "b"); }
node handedness { states = ("rh" "lh"); }
potential (role) { data = (0.5 0.5); }
potential (handedness | role) { data = ((0.9 0.1) (0.3 0.7)); }
"""
BIF = """network "Lab" { property "a {note}"; }
variable "role" { type discrete[2] { "the giver" b }; property position = {1, 2} ; }
variable handedness { type discrete [ 2 ] { rh, lh }; }
probability ( "role" ) { table 0.5, 0.5; }
probability ( handedness | "role" ) { ("the giver") 0.9, 0.1; (b) 0.3, 0.7; }
"""
ROWS = '("the giver") 0.9, 0.1; (b) 0.3, 0.7;'


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")

    def write_and_read(text, suffix, encoding="utf-8"):
        (folder / f"lab{suffix}").write_text(text, encoding)
        return import_network(folder / f"lab{suffix}", KNOWN)

    return write_and_read


def planned_with(path, folder):
    ModelFolder(folder).add({"copy": import_network(path, KNOWN)}, SpeakersManifest(source=""), force=False)
    return Planner(folder).styles.network("copy")


@pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning:agent")
@pytest.mark.parametrize("name", ["builder.net", "builder.bif"])
def test_an_exported_network_means_the_same_to_pyagrum_and_to_us(tmp_path, name):
    network, known = Planner().styles.network("builder"), {"shape": "U", "last_handedness": "2h", "handshape": "ASL-C"}
    expected = pytest.approx(network.posterior("handedness", known), abs=1e-6)
    export_network(network, tmp_path / name)
    net = pyagrum.loadBN(str(tmp_path / name))
    theirs = pyagrum.getPosterior(net, evs=known, target="handedness").tolist()
    assert dict(zip(net.variable("handedness").labels(), theirs, strict=True)) == expected
    assert planned_with(tmp_path / name, tmp_path / "model").posterior("handedness", known) == expected


@pytest.mark.parametrize("name", ["theirs.net", "theirs.bif"])
def test_pyagrums_files_are_imported_and_the_constraints_are_checked(tmp_path, name):
    net = pyagrum.fastBN("Gesture{no|yes}->Handedness{none|RH|LH|2h}<-Role{a|b|c}")
    pyagrum.saveBN(net, str(tmp_path / name), allowModificationWhenSaving=True)
    _, *odds = net.cpt("Handedness")[{"Gesture": "yes", "Role": "b"}]
    ours = planned_with(tmp_path / name, tmp_path).posterior("handedness", {"role": "b"})
    assert [ours[hand] for hand in ("rh", "lh", "2h")] == pytest.approx([p / sum(odds) for p in odds], abs=1e-5)
    pyagrum.saveBN(pyagrum.fastBN("handedness{rh|lh}->role{a|b}"), str(tmp_path / name))
    with pytest.raises(UserError, match="`role` has parents"):
        import_network(tmp_path / name, KNOWN)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".bif", BIF),
        (".bif", BIF.replace(ROWS, "table 0.9 0.3 0.1 0.7 ;")),
        (".bif", BIF.replace(ROWS, '(b) 0.3, 0.7; /* } */ ("the giver") 0.9 0.1;')),
        (".bif", BIF.replace(ROWS, '("the giver") 0.9, 0.1; // (b) 1, 0;\n default 0.3, 0.7;')),
        (".bif", BIF.replace('property "a {note}"; }', "") + "}"),
        (".net", NET),
        (".net", NET.replace("0.9 0.1) (0.3 0.7", '90 10) % role="the giver" }\n (3 7')),
        (".net", NET.replace("net { }", 'class Lab { inputs = (); HR_Desc = "a \\"}\\" 100%";') + "} % class Lab"),
        (".net", NET.replace("data = (0.5 0.5);", "")),
        (".net", NET.replace("handedness", "C2").replace("node C2 {", 'discrete node C2 { label = "Handedness";')),
    ],
    ids=["rows", "table", "comment", "default", "open network", "net", "counts", "class", "no data", "label"],
)
def test_each_way_to_write_a_network_reads_alike(read, suffix, text):
    style = read(text, suffix)
    assert style.states == {"role": ("the giver", "b"), "handedness": ("rh", "lh")}
    assert style.priors["role"] == pytest.approx([0.5, 0.5])
    assert style.table("handedness").ravel() == pytest.approx([0.9, 0.1, 0.3, 0.7])


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_network_is_read_as_windows_saves_it(read, encoding):
    style = read("% Höhe und Maß\n" + NET.replace("the giver", "Führer über Straße"), ".net", encoding)
    assert style.states["role"][0] == "Führer über Straße"


@pytest.mark.parametrize(
    ("attributes", "values"),
    [
        ("subtype = boolean;", ("false", "true")),
        ("subtype = number; state_values = (1 2);", ("1", "2")),
        ("subtype = interval; state_values = (0 5 infinity);", ("0 - 5", "5 - infinity")),
    ],
)
def test_hugins_subtypes_name_the_states(read, attributes, values):
    assert read(NET.replace('("the giver" "b");', f'("" ""); {attributes}'), ".net").states["role"] == values


@pytest.mark.parametrize(("text", "suffix"), [(NET, ".net"), (BIF, ".bif")])
def test_a_row_of_zeros_is_uniform_and_is_pointed_out(read, caplog, text, suffix):
    assert read(text.replace("0.3", "0").replace("0.7", "0"), suffix).table("handedness")[1] == pytest.approx(
        [0.5, 0.5]
    )
    assert "all zeros" in caplog.text


@pytest.mark.parametrize(
    ("suffix", "text", "complaint"),
    [
        (".net", NET.replace("0.3 0.7", "0.3"), "line 5, `potential handedness`: it has 3 numbers where 4"),
        (".net", NET.replace("0.3", "-0.3"), "line 5.*not below 0"),
        (".net", NET.replace("| role", "| rule"), "line 5.*`rule` is not declared"),
        (".net", NET.replace("data = (0.5 0.5)", "model_data = (Binomial (1, 0.5))"), "line 4.*expressions"),
        (".net", NET + "\nutility U { }", "line 7.*only discrete chance nodes"),
        (".net", NET + "potential (role) { data = (1 0); }", "two tables"),
        (".net", NET[:-12], "line 5: the file ends"),
        (".bif", BIF.replace("(b) 0.3, 0.7;", ""), "line 5.*a row for each combination"),
        (".bif", BIF.replace(ROWS, "default 0.5 0.5; (c) 1 0;"), "'c' is not a value"),
        (".bif", BIF.replace(ROWS, "table 0.9 0.1 0.3 0.7;"), "add up to 1"),
        (".bif", BIF.replace('| "role"', "| " + "role " * 30), "over the limit"),
        (".bif", "<BIF VERSION='0.3'/>", "declares 0 variables"),
    ],
)
def test_a_faulty_network_is_refused_with_its_cause_and_line(read, suffix, text, complaint):
    with pytest.raises(UserError, match=complaint):
        read(text, suffix)


def test_a_published_bif_file_reads_as_in_pgmpy():
    from pgmpy.readwrite import BIFReader

    from agent.training.gestures.networks.bif import read_bif

    example = files("pgmpy") / "utils/example_models/child.bif.gz"
    text = gzip.decompress(example.read_bytes()).decode()
    ours, theirs = read_bif(text), BIFReader(string=text).get_model()
    assert set(ours.tables) == set(theirs.nodes)
    for node, (parents, weights) in ours.tables.items():
        cpd = theirs.get_cpds(node)
        assert (list(ours.states[node]), parents) == (cpd.state_names[node], cpd.variables[1:])
        assert np.moveaxis(weights, -1, 0) == pytest.approx(cpd.values)


@given(st.sampled_from([(NET, ".net"), (BIF, ".bif")]), st.data())
def test_a_damaged_network_is_read_or_refused(read, damaged, sample, data):
    for _ in range(5):
        try:
            style = read(data.draw(damaged(sample[0])), sample[1])
        except UserError:
            continue
        assert all(np.isfinite(style.table(choice)).all() for choice in style.factors)
