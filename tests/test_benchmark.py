import dataclasses
import inspect
import re
import subprocess
import sys

import click

import lepage
from experiments.benchmark.cases import all_cases
from experiments.tables import ROOT, pages, tables_in
from lepage.cli.main import main


def commands(group, path):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}"


def functions(module, prefix, docs):
    """Public functions, classes that do work, and those of their methods that the docs name."""
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from functions(value, f"{name}.", docs)
        elif not inspect.isclass(value):
            yield prefix + name
        elif not issubclass(value, Exception):
            methods = [
                f"{prefix}{name}.{method}"
                for method, member in vars(value).items()
                if not method.startswith("_")
                if (inspect.isfunction(member) and re.search(rf"\.{method}[(`]", docs))
                or (isinstance(member, classmethod) and f"{name}.{method}" in docs)
            ]
            is_record = dataclasses.is_dataclass(value) or issubclass(value, tuple)
            yield from methods or ([] if is_record else [prefix + name])


def timed():
    return {name for case in all_cases() for name in case.names}


def test_every_command_is_timed():
    assert {name for name in timed() if name.startswith("lepage ")} == set(commands(main, "lepage"))


def test_every_public_function_is_timed():
    docs = "".join(page.read_text("utf-8") for page in pages())
    public = set(functions(lepage, "", docs))
    assert {"solve", "Treebank.parse", "probes.weat"} <= public
    assert sorted(public - timed()) == []


def test_a_run_gives_a_table(data):
    command = [sys.executable, "-m", "experiments.benchmark", "check", "is_analogy"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, check=True)
    (table,) = tables_in(done.stdout)
    assert [row[0] for row in table.rows] == ["words", "`is_analogy`", "", "`lepage check`", ""]
    assert table.rows[1][5].startswith("rapidfuzz: ")
