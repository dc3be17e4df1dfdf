"""`gesture-agent evaluate emotion`."""

import re
import sys
from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from agent.cli.options import Classes, Force, Json, Labels, Report, Scale, Seed
from agent.cli.reading import Fps, Mapping, Up
from agent.errors import UserError

MOST_VALUES, LARGEST = 20, 200  # of --salient and --patterns

# The paper's options that each method takes.
OPTIONS = {
    "default": (),
    "profile": ("channel", "features", "patterns", "kernel", "segmentation", "salient"),
    "low-level": ("channel", "features"),
    "markov": ("channel", "features", "patterns"),
    "graph": ("channel", "features", "patterns"),
}


def _paper(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, case_sensitive=False, rich_help_panel="The paper's methods")


def command(
    labels: Labels,
    classes: Classes = None,
    scale: Scale = None,
    seed: Seed = 0,
    shuffles: Annotated[int, typer.Option(min=0, max=1000, help="Orders of clips in each stream test.")] = 20,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. Default: all cores, memory allowing.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the folds on a Dask cluster.")] = None,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
    json: Json = False,
    report: Report = None,
    force: Force = False,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="CORPUS", help="Leave out this whole corpus, and test on it. Repeatable."),
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="CORPUS", help="Test only this corpus's subjects.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="Train nothing, and test this model.")] = None,
    tests: Annotated[
        str | None,
        typer.Option(metavar="NAME,...", help="Of clips, whole, streams, eased, noisy, teaching. Default: all."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="Train without a feature, `profile` or `varied`. Repeatable."),
    ] = None,
    method: Annotated[
        Literal["default", "profile", "low-level", "markov", "graph"] | None,
        _paper("`default` is the live model. Any of the next six options implies `profile`."),
    ] = None,
    channel: Annotated[Literal["hands", "head", "both"] | None, _paper("Default: hands.")] = None,
    features: Annotated[Literal["bones", "euler"] | None, _paper("Euler angles need BVH. Default: bones.")] = None,
    kernel: Annotated[Literal["squared", "eq9"] | None, _paper("The profile's. Default: squared.")] = None,
    segmentation: Annotated[Literal["hmm", "aca"] | None, _paper("The profile's. Default: hmm.")] = None,
    salient: Annotated[
        list[str] | None,
        _paper("Segments in the profile. Several give accuracy against N. Default: 15.", metavar="N,..."),
    ] = None,
    patterns: Annotated[
        list[str] | None, _paper("Several give normalised perplexity. Default: 50 hands, 40 head.", metavar="M,...")
    ] = None,
    partner: Annotated[bool, _paper("Recognise each label from `partner_file`'s motion.", "--partner")] = False,
    atlas: Annotated[bool, _paper("Add the patterns' t-SNE map and poses to the report.", "--map")] = False,
) -> None:
    """Evaluate the emotion model, or one of the paper's methods, on people who are left out of training."""
    options: dict[str, Any] = {"channel": channel, "features": features, "kernel": kernel, "segmentation": segmentation}
    options |= {"salient": _numbers("salient", salient), "patterns": _numbers("patterns", patterns)}
    options = {name: value for name, value in options.items() if value}
    method = method or ("profile" if options else "default")
    if unused := sorted(options.keys() - OPTIONS[method]):
        raise UserError(f"--{unused[0]} does not apply to --method {method}: leave one of them out")
    if method != "default" and (model or tests or without):
        raise UserError(f"--model, --tests and --without apply to the live model: leave out --method {method}")
    if (model and (leave_out or without)) or (leave_out and only):
        raise UserError("--leave-out and --without train models, and --only and --model choose what to test: use fewer")
    if jobs and scheduler:
        raise UserError("the cluster's workers decide how many folds run at once: leave out --jobs")
    if atlas and not report:
        raise UserError("--map draws into the report: add --report FILE.html")
    if atlas and (features == "euler" or segmentation == "aca"):
        raise UserError("--map draws the HMMs' patterns of bone directions: leave out --features and --segmentation")

    from agent.messages.wire import to_json
    from agent.sensing.model import EmotionModel
    from agent.training.emotion import workers
    from agent.training.emotion.corpus import read_corpus
    from agent.training.emotion.evaluation import folds, summary
    from agent.training.emotion.evaluation.live_model import Plan, cross_validate, try_model
    from agent.training.emotion.evaluation.protocol import TESTS
    from agent.training.emotion.fitting.fit import PARTS
    from agent.training.emotion.paper.evaluation import PaperOptions, paper_fold, prepare, summarise_paper
    from agent.training.emotion.paper.partner import apart, swap
    from agent.training.report import Table, print_tables, write_page

    plan = Plan(
        shuffles, seed, _names("tests", [tests], TESTS) if tests else tuple(TESTS), _names("without", without, PARTS)
    )
    settings = PaperOptions(method, seed=seed, **({"channel": "both"} if method == "default" else options))
    corpus = read_corpus(labels, classes, scale=scale, fps=fps, mapping=mapping, up=up)
    corpus = swap(corpus, fps, mapping, up) if partner else corpus
    if method != "default":
        corpus = prepare(corpus, settings, fps, mapping, up, workers.local(corpus, jobs))
    tested = folds.only(corpus, only) if only else corpus
    local = nullcontext(workers.local(corpus, jobs))
    with workers.cluster(scheduler, paper_fold.__module__) if scheduler else local as pool:
        if model:
            figures = try_model(EmotionModel.load(model), tested, plan, pool)
        else:
            grouped = method == "default"
            parts = (
                folds.by_corpus(corpus, leave_out) if leave_out else folds.by_subject(corpus, tested.subjects, grouped)
            )
            parts = [apart(fold) for fold in parts] if partner else parts
            if method == "default":
                figures = cross_validate(corpus, parts, plan, pool)
            else:
                figures = summarise_paper(
                    folds.run_folds(parts, paper_fold, settings, workers=pool), list(corpus.classes)
                )
    used = {name: getattr(settings, name) for name in ("method", *OPTIONS[method], "seed")} | {"partner": partner}
    used |= {"shuffles": shuffles} if method == "default" else {}
    chosen = {"leave_out": leave_out, "only": only, "model": model and str(model), "without": plan.without}
    used |= {name: value for name, value in chosen.items() if value}
    try:
        if json:
            sys.stdout.buffer.write(to_json({"settings": used, **figures}) + b"\n")
        else:
            print_tables(one for one in summary.sections(figures, plots=False) if isinstance(one, Table))
    finally:  # a reader that stops early, such as `head`, does not cost the report
        if report:
            rows = [[name, str(value).strip("[(,)]") or "usual"] for name, value in used.items()]
            sections = [Table("Settings", ["option", "value"], rows), *summary.sections(figures, plots=True)]
            if atlas:
                from agent.training.emotion.paper.atlas import plots

                sections += [plot for size in settings.sizes for plot in plots(corpus, size, seed)]
            write_page(report, f"Emotion recognition on {labels.name}", sections)


def _names(option: str, texts: list[str] | None, known: Collection[str]) -> list[str]:
    words = [word.casefold() for text in texts or [] for word in re.split("[, ]+", text.strip(", "))]
    if unknown := [word for word in words if word not in known]:
        raise UserError(f"--{option} has no `{unknown[0]}`: choose from {', '.join(known)}")
    return list(dict.fromkeys(words))


def _numbers(option: str, texts: list[str] | None) -> list[int]:
    words = [word for text in texts or [] for word in re.split("[, ]+", text.strip(", "))]
    if not all(re.fullmatch("[0-9]{1,3}", word) and 1 <= int(word) <= LARGEST for word in words):
        raise UserError(f"--{option} takes whole numbers from 1 to {LARGEST}, such as 5 or 5,10,20")
    if len(numbers := sorted(set(map(int, words)))) > MOST_VALUES:
        raise UserError(f"--{option} takes at most {MOST_VALUES} values")
    return numbers
