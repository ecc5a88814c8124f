"""`lepage evaluate`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lepage.cli.banks import bank_option, load_bank
from lepage.cli.options import encoding_option, json_option, workers_option
from lepage.cli.output import on_terminal, print_json, print_rows, progress
from lepage.cli.spaces import load_vectors
from lepage.errors import InputError
from lepage.files import write_whole

if TYPE_CHECKING:
    from lepage.syntax.entries import Entries
    from lepage.syntax.scoring import Score
    from lepage.syntax.treebank import Treebank

_ALL_TOO_LONG = "every sentence is longer than --max-length"
_FOR_ALL = {"encoding", "as_json"}
_FOR_SCORES = {"punctuation", "metric", "max_length", "resamples", "seed", "sentences", "gold"}
_FOR_PARSING = {"banks", "method", "tagged", "vectors", "output", "workers"}


@click.command("evaluate")
@click.argument("gold", required=False)
@click.argument("parsed", required=False)
@bank_option
@click.option("--folds", type=click.IntRange(min=2), help="Cross-validate the bank.")
@click.option(
    "--split",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Test on this last share of the bank, such as 0.1.",
)
@click.option("--shuffle", is_flag=True, help="Draw the folds or the split at random.")
@click.option(
    "--method",
    type=click.Choice(["chart", "paper"]),
    default="chart",
    show_default=True,
    help="How to parse. With nothing to test on, paper runs the paper's experiment on the bank.",
)
@click.option("--tagged", is_flag=True, help="Give the parser the gold tags.")
@click.option("--vectors", metavar="FILE", help="Give the parser word vectors, or word2vec.")
@click.option("--output", metavar="FILE", help="Also write the parses, one a line.")
@click.option("--sentences", is_flag=True, help="Report every sentence, in evalb's layout.")
@click.option("--max-length", type=click.IntRange(min=1), help="Score no longer sentence.")
@click.option(
    "--punctuation",
    metavar="TAGS",
    help="The tags of words to pass over, with spaces between them.  [default: , : `` '' .]",
)
@click.option(
    "--metric",
    type=click.Choice(["selkow", "zhang-shasha"]),
    default="selkow",
    show_default=True,
    help="The node distance.",
)
@click.option(
    "--resamples",
    type=click.IntRange(1, 100_000),
    default=1000,
    show_default=True,
    help="For the 95% bootstrap intervals.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For resampling and --shuffle.")
@workers_option
@encoding_option
@json_option
def command(**given: Any) -> None:
    """Score parses against gold trees, or test the parser on a bank.

    \b
      lepage evaluate gold.mrg parsed.mrg          two files
      lepage evaluate gold.mrg --bank train.mrg    parse, then score
      lepage evaluate --bank all.mrg --split 0.1   hold out a tenth
      lepage evaluate --bank all.mrg --folds 10    cross-validate
      lepage evaluate --bank all.mrg --method paper

    Each line of output has a measure, its value and the ends of its 95% interval.
    """
    if given["parsed"] is not None:
        _allow_only("with two files", {"parsed"} | _FOR_SCORES)
        if given["gold"] == given["parsed"] == "-":
            raise InputError("only one input can be read from standard input")
        gold, parsed = given["gold"], given["parsed"]
    elif given["gold"] is not None:
        _allow_only("with a file of test trees", _FOR_SCORES | _FOR_PARSING)
        gold, parsed = _parse_held_out(given)
    elif given["folds"] or given["split"] is not None:
        way = "folds" if given["folds"] else "split"
        _allow_only(f"with --{way}", {way, "shuffle"} | _FOR_SCORES | _FOR_PARSING)
        gold, parsed = _parse_held_out(given)
    elif given["method"] == "paper":
        _allow_only("in the paper's experiment", {"banks", "method"})
        _print_experiment(load_bank(given["banks"], given["encoding"]), given["as_json"])
        return
    else:
        raise click.UsageError("give gold trees, --split, --folds or --method paper")
    _print_score(_score(gold, parsed, given), given)


def _allow_only(where: str, names: set[str]) -> None:
    """An option that would change nothing is a mistake, and passing over it would mislead."""
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        is_given = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if is_given and name not in names | _FOR_ALL:
            raise click.UsageError(f"{option.opts[0]} has no use {where}")


def _parse_held_out(given: dict[str, Any]) -> tuple[Entries, list[Any]]:
    """The test trees, and the parser's tree for each."""
    from lepage.metric.brackets import write_tree
    from lepage.syntax import evaluation
    from lepage.syntax.entries import Entries
    from lepage.syntax.treebank import Treebank

    output = given["output"]
    if output is not None:
        _check_output(Path(output), [*given["banks"], given["gold"], given["vectors"]])
    bank = load_bank(given["banks"], given["encoding"], file=given["gold"])
    seed = given["seed"] if given["shuffle"] else None
    if given["gold"] is not None:
        divisions = iter([(bank, Treebank.load(given["gold"], encoding=given["encoding"]))])
    elif given["folds"]:
        divisions = evaluation.folds(bank, given["folds"], seed=seed)
    else:
        divisions = iter([evaluation.split(bank, given["split"], seed=seed)])

    options = {name: given[name] for name in ("method", "tagged", "workers")}
    if given["vectors"] is not None:
        options["vectors"] = load_vectors(given["vectors"], given["encoding"])
    tests, trees = [], []
    for train, test in divisions:
        if most := given["max_length"]:
            test = test.subset(n for n, words in enumerate(test.sentences) if len(words) <= most)
        found = evaluation.parses(train, test, cache=train is bank, **options)
        trees += list(progress(found, "sentences", len(test)))
        tests.append(test.entries)
    if not trees:
        raise InputError(_ALL_TOO_LONG)
    if output is not None:
        write_whole(output, "".join(f"{write_tree(tree) if tree else '(())'}\n" for tree in trees))
    return Entries.joined(tests), trees


def _check_output(output: Path, inputs: list[str | None]) -> None:
    """Before the long work: the parses must have a place, and not that of the gold trees."""
    if str(output) == "-" or output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: --output needs a file in a folder that exists")
    for name in filter(None, inputs):
        if output.resolve().is_relative_to(Path(name).resolve()):
            raise InputError(f"--output would write the parses into the input {name}")


def _score(gold: Any, parsed: Any, given: dict[str, Any]) -> Score:
    from lepage.syntax.scoring import PUNCTUATION, score

    tags = PUNCTUATION if given["punctuation"] is None else given["punctuation"]
    result = score(
        gold, parsed, punctuation=tags, metric=given["metric"], encoding=given["encoding"]
    )
    if given["max_length"] and not len(result := result.up_to(given["max_length"])):
        raise InputError(_ALL_TOO_LONG)
    return result


def _print_score(result: Score, given: dict[str, Any]) -> None:
    from lepage.display.scores import evalb_report
    from lepage.syntax.scoring import COLUMNS, MEASURES

    if given["sentences"] and not given["as_json"]:
        print("\n".join(evalb_report(result)))
        return
    values, intervals = result.measures(), result.intervals(given["resamples"], given["seed"])
    if given["as_json"]:
        report: dict[str, Any] = {"sentences": len(result), **values, "intervals": intervals}
        if given["sentences"]:
            report["rows"] = [
                dict(zip(COLUMNS, row, strict=True)) for row in result.counts.tolist()
            ]
        print_json(report)
        return
    rows = [["Sentences" if on_terminal() else "sentences", str(len(result))]]
    for name, title in MEASURES.items():
        figures = [f"{figure:.2f}" for figure in (values[name], *intervals[name])]
        rows.append([title if on_terminal() else name, *figures])
    print_rows(["measure", "value", "95% from", "to"], rows)


def _print_experiment(bank: Treebank, as_json: bool) -> None:
    from lepage.syntax.paper.experiment import VARIANTS, leave_one_out

    reports = {variant: leave_one_out(bank, variant) for variant in VARIANTS}
    if as_json:
        print_json({variant: asdict(report) for variant, report in reports.items()})
        return
    columns = [dict(report.rows()) for report in reports.values()]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_rows(["measure", *VARIANTS], rows)
