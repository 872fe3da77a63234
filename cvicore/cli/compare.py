"""`cvicore compare`, `cvicore study` and `cvicore diff`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from cvicore.arguments import CHANCES, PICKINGS, POLICIES, Progress, part_of
from cvicore.cli.input_options import comma_list, file_options, index_list, table_options, with_options
from cvicore.cli.paths import files_argument
from cvicore.cli.results import OutputOptions, objects_option, output_options, saved_result

if TYPE_CHECKING:
    from cvicore.reports.result import Result

_OF_JUDGING = ("unassigned", "index", "chance", "indices", "pick")
_unassigned_option = click.option(
    "--unassigned",
    type=click.Choice(list(POLICIES)),
    help="Score a candidate's unassigned objects as one cluster, as one cluster each, or not at all; mixed has "
    "blanks alone and noise as one cluster.  [default: mixed, or singletons if the classes are tiny]",
)
_truths_option = click.option(
    "--truth",
    metavar="A,B",
    multiple=True,
    callback=comma_list,
    help="The column with the true classes, or several: annotators, or levels of one annotation.  [default: by name]",
)
_judging_options = with_options(
    click.option(
        "--groups",
        metavar="NAME",
        help='A column of donors or samples, for a verdict that holds for new ones; "" for none.  [default: by name]',
    ),
    _unassigned_option,
    click.option(
        "--index",
        metavar="KEY",
        help="The index that decides, or NAME=FORMULA for one of your own.  [default: ARI, or AMI for uneven classes]",
    ),
    click.option(
        "--chance",
        type=click.Choice(list(CHANCES)),
        default="shuffle",
        show_default=True,
        help="What ARI, AMI and chance levels measure against: shuffled labels, any partition into as many "
        "clusters, or any partition at all.",
    ),
    click.option(
        "--xy",
        metavar="A,B",
        multiple=True,
        callback=comma_list,
        help="The coordinates for --figure map: two columns, or a key of AnnData's obsm.  [default: by name]",
    ),
    objects_option,
)


@click.command()
@files_argument("FILE...")
@_truths_option
@table_options
@_judging_options
@output_options
def compare(files: tuple[Path, ...], **options: Any) -> None:
    """Say which clustering is best, and whether to trust that.

    FILE is a table with one row for each object and one column for each labeling: text, gzip, Excel,
    .h5ad, Parquet or a folder of Parquet. Of several files the first holds the truth, and they are joined
    by id. A saved JSON report can be given too, to write it in another format.

    \b
    Examples:
      cvicore compare labels.csv
      cvicore compare cells.csv --truth celltype -o report.html
      cvicore compare truth.csv run1.csv run2.csv --format json
      cvicore compare counts.csv --count n
      cvicore compare labels.csv --index accuracy --require "ARI.low>=0.8"
      cvicore compare labels.csv --figure mistakes,kmeans -o mistakes.pdf
      cvicore compare cells.h5ad --objects cells.csv --figure map -o map.png
    """
    _judge("compare", files, options, "Comparing")


@click.command()
@files_argument("PATH...")
@click.option(
    "--pattern",
    metavar="P",
    multiple=True,
    help="How to take the columns' names apart, such as {method}_k{setting}_s{run}. Repeat it for other forms.",
)
@click.option(
    "--join/--no-join", default=None, help="Whether the files hold the same objects, or are a data set each."
)
@click.option(
    "--by", metavar="NAME", help="A column, such as the sample, that splits the rows into data sets."
)
@click.option(
    "--shared-objects/--no-shared-objects",
    default=None,
    help="Whether the data sets hold the same objects.  [default: as their ids show]",
)
@_truths_option
@click.option(
    "--pick",
    type=click.Choice(list(PICKINGS)),
    default="fair",
    show_default=True,
    help="What stands for a method on a data set: its best setting (under fair, a lead must also hold with equally "
    "many settings), the one nearest the true number of clusters, or the one that does best on the other data sets.",
)
@table_options
@click.option(
    "--indices",
    metavar="A,B",
    multiple=True,
    callback=index_list,
    help="The indices to keep for each run.  [default: ARI,AMI,RI,JI,NMI,accuracy]",
)
@_judging_options
@output_options
def study(files: tuple[Path, ...], **options: Any) -> None:
    """Say which method and setting is best, over seeds, sweeps and data sets.

    PATH is a table with a column for each run, one for each data set; a folder of such tables; or one long table
    with columns such as dataset, method, setting, run, id, truth and cluster. A saved JSON study can be given too,
    to write it in another format.

    \b
    Examples:
      cvicore study cells.h5ad --truth cell_type --by donor
      cvicore study results/ --pattern "{method}_k{setting}_s{run}" -o table.tex
      cvicore study results.csv --figure ranks -o ranks.pdf
      cvicore study results.csv --figure tree,iris,ward -o tree.svg
    """
    _judge("study", files, options, "Studying")


@click.command()
@files_argument("OLD NEW")
@click.option(
    "--column",
    metavar="A,B",
    multiple=True,
    callback=comma_list,
    help="The column of clusters in both files, or in the old one and in the new.  [default: each file's one labeling]",
)
@file_options
@_unassigned_option
@objects_option
@output_options
def diff(files: tuple[Path, ...], **options: Any) -> None:
    """Say what changed between two versions of a clustering.

    OLD and NEW each have ids and a column of clusters. One table with both will do too, or a saved JSON change. The
    file that --objects writes has stable ids for the new clusters, and can be the next run's OLD. It is not
    written if a requirement fails.

    --require also takes moved, added and removed, which count objects, and merged, split, new, gone and kept, which
    count clusters. Each may be a number or a share.

    \b
    Examples:
      cvicore diff monday.csv tuesday.csv --objects stable.csv
      cvicore diff old.csv new.csv --require "moved<=5%" --require "gone<=0"
    """
    from cvicore.reading.options import read_options
    from cvicore.reading.reader import read
    from cvicore.reports.entry import change_of

    output = OutputOptions.take(options, files)

    def result(_: Progress) -> "Result":
        saved = saved_result(files, options)
        if saved:
            return saved
        unassigned = options.pop("unassigned")
        (versions,) = read(list(files), read_options(**options), "diff")
        return change_of(versions, unassigned)

    output.deliver(result, "Comparing")


def _judge(
    purpose: Literal["compare", "study"], paths: tuple[Path, ...], options: dict[str, Any], doing: str
) -> None:
    from cvicore.reading.options import read_options
    from cvicore.reading.reader import read
    from cvicore.reports.entry import evaluate

    output = OutputOptions.take(options, paths)

    def result(progress: Progress) -> "Result":
        saved = saved_result(paths, options)
        if saved:
            return saved
        judging = {name: options.pop(name) for name in _OF_JUDGING if name in options}
        datasets = read(list(paths), read_options(**options), purpose, part_of(progress, 0, 2))
        return evaluate(purpose, datasets, **judging, progress=part_of(progress, 1, 2))

    output.deliver(result, doing)
