import json
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from agent.cli.evaluate_emotion import command
from agent.errors import UserError
from agent.models import SHIPPED
from agent.training.emotion import workers
from tests.training.emotion.paper.corpora import SUBJECTS, write_corpus


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("tempo"))


@pytest.fixture
def figures(capsys):
    def run(labels, **options):
        command(labels, json=True, **{"jobs": 1, **options})
        return json.loads(capsys.readouterr().out)

    return run


def rewritten(labels, header, row):
    """`row` takes a subject and a clip's number: 0 and 1 are slow, 2 and 3 fast."""
    path = labels.with_name("other.csv")
    path.write_text("\n".join([header, *(row(subject, n) for subject in SUBJECTS for n in range(4))]))
    return path


def test_the_default_model_gets_every_table_and_plot(labels, tmp_path, capsys):
    two = labels.with_name("two.csv")
    two.write_text("\n".join(labels.read_text().replace("fast", "<b>$\\x$[/]").splitlines()[:9]))
    command(two, shuffles=1, jobs=1, report=tmp_path / "new" / "report.html")
    printed, page = capsys.readouterr().out, (tmp_path / "new" / "report.html").read_text()
    for text in ("per subject", "Confusion", "after 90 s, joins eased", "after 45 s", "no hips", "Calibration", "bob"):
        assert text in printed
        assert text in page
    assert "<b>$\\x$[/]" in printed
    assert "<b>" not in page
    assert re.findall('(?:src|href)="(.{14})', page) == ["data:image/png"] * 5


@pytest.fixture
def in_shipped_classes(labels):
    path = labels.with_name("shipped.csv")
    rows = labels.read_text().replace(",fast", ",agitated").replace(",slow", ",subdued").splitlines()
    path.write_text("\n".join(rows[:5]))
    return path


def test_a_given_model_is_not_said_to_be_tested_on_strangers(in_shipped_classes, capsys):
    command(in_shipped_classes, model=SHIPPED, tests="clips", jobs=1)
    printed = capsys.readouterr().out
    assert "fair only for people" in printed
    assert "No subject is tested" not in printed


@pytest.mark.parametrize(("tests", "shuffles", "cause"), [("streams", 0, "--shuffles 0"), ("teaching", 1, "45 s")])
def test_tests_that_measure_nothing_say_why(in_shipped_classes, tests, shuffles, cause):
    with pytest.raises(UserError, match=cause):
        command(in_shipped_classes, model=SHIPPED, tests=tests, shuffles=shuffles, jobs=1)


def test_several_values_give_a_curve_each_and_the_map_is_drawn(cli, labels, tmp_path):
    options = "--channel", "BOTH", "--salient", "3,1", "--patterns", 4, "--patterns", 8, "--map", "--jobs", 1
    found = json.loads(cli("evaluate", "emotion", labels, *options, "--json", "--report", tmp_path / "r.html").stdout)
    assert found["settings"]["method"] == "profile"
    assert list(found["variants"]) == ["M = 4, N = 1", "M = 4, N = 3", "M = 8, N = 1", "M = 8, N = 3"]
    for curves in (found["perplexity"]["hands"], found["perplexity"]["head"]):
        assert 1 / 8 <= curves["frames"]["8"] < curves["frames"]["4"] < curves["segments"]["4"]
    page = (tmp_path / "r.html").read_text()
    for title in ("The variants side by side", "perplexity against M, head", "commonest of 8 patterns of the hands"):
        assert title in page


def test_ratings_are_clustered_into_classes(labels, figures):
    def row(subject, n):
        return f"{subject}{n}.bvh,{subject},{(1.2, 1.6, 4.4, 4.8)[n]},{(2, 2.3, 4.5, 4.1)[n]}"

    found = figures(rewritten(labels, "file,subject,activation,valence", row), classes=2, method="low-level")
    assert found["classes"] == ["subdued", "positive"]
    assert found["tests"]["one clip"]["confusion"] == [[8, 0], [0, 8]]


def test_a_label_that_only_the_partner_shows_is_found_only_with_partner(labels, figures):
    partners = dict(zip(SUBJECTS, reversed(SUBJECTS), strict=True))

    def row(subject, n):
        return f"{subject}0.bvh,{subject},{'xxyy'[n]},{partners[subject]}{n}.bvh"

    path = rewritten(labels, "file,subject,label,partner_file", row)
    for partner, expected in ((False, 50), (True, 100)):
        found = figures(path, method="low-level", features="euler", partner=partner)
        assert found["tests"]["one clip"]["balanced_accuracy"] == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "markov", "kernel": "eq9"}, "--kernel does not apply to --method markov"),
        ({"method": "default", "channel": "head"}, "--channel does not apply"),
        ({"salient": ["0"]}, "from 1 to 200"),
        ({"salient": [""]}, "from 1 to 200"),
        ({"patterns": ["10..50"]}, "from 1 to 200"),
        ({"patterns": list(map(str, range(1, 30)))}, "at most 20"),
        ({"atlas": True}, "add --report"),
        ({"tests": "clips,smiles"}, "--tests has no `smiles`"),
        ({"without": ["arms"]}, "choose from energy"),
        ({"method": "markov", "tests": "clips"}, "apply to the live model"),
        ({"model": "any", "leave_out": ["lab"]}, "use fewer"),
        ({"jobs": 2, "scheduler": "unused"}, "leave out --jobs"),
    ],
)
def test_options_that_do_not_fit_are_refused_before_anything_is_read(tmp_path, options, cause):
    with pytest.raises(UserError, match=cause):
        command(tmp_path / "absent.csv", **options)


def test_a_bad_report_path_is_refused_before_anything_is_read(cli, labels):
    before = labels.read_bytes()
    for path, cause in (
        (labels / "r.html", "cannot write"),
        (labels.parent, "would replace"),
        (labels, "would replace"),
    ):
        assert cause in cli("evaluate", "emotion", labels.with_name("absent.csv"), "--report", path, status=2).stderr
    assert labels.read_bytes() == before


def test_two_processes_give_the_figures_of_one(cli, labels, figures):
    printed = cli("evaluate", "emotion", labels, "--method", "low-level", "--jobs", 2, "--json").stdout
    assert json.loads(printed) == figures(labels, method="low-level")


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


@contextmanager
def worker(address, folder):
    options = "--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"
    with subprocess.Popen([sys.executable, "-m", "dask", "worker", address, *options], cwd=folder) as process:
        try:
            yield
        finally:
            process.kill()


def test_a_dask_worker_that_cannot_see_the_files_runs_the_folds(scheduler, labels, figures, tmp_path, monkeypatch):
    monkeypatch.chdir(labels.parent)
    monkeypatch.setattr(workers, "WAIT_S", 60)
    relative, options = labels.relative_to(labels.parent), {"features": "euler", "segmentation": "aca"}
    with worker(scheduler.scheduler_address, tmp_path):
        found = figures(relative, jobs=None, scheduler=scheduler.scheduler_address, **options)
        done = {key for key, _, state, *_ in scheduler.scheduler.transition_log if state == "memory"}
    assert any("_run_step" in key for key in done)
    assert found == figures(relative, **options)


def test_a_cluster_that_cannot_work_is_refused(scheduler, labels, free_port, monkeypatch):
    monkeypatch.setattr(workers, "WAIT_S", 1)
    with pytest.raises(UserError, match="no Dask scheduler answers"):
        command(labels, scheduler=f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(UserError, match="no workers"):
        command(labels, scheduler=scheduler.scheduler_address)
