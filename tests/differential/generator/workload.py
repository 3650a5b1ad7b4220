"""Whole cases: a catalog with its views, settings, and a query or a write."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ..cases import Case, Json
from ..sql_tree import Sql, optional, text, words
from .dice import Dice
from .queries import make_query, with_clause
from .remote_reads import remote_read, remote_table
from .schema import TARGET_COLUMNS, TARGET_LAYOUTS, make_tables
from .scope import Column, Context, Request, Source, kind_of

CASES_PER_CATALOG = 250
QUOTED_IN_HINT = re.compile(r"/\*\+[^*]*'")
RISKY = re.compile(r"\(SELECT|RECURSIVE| ALL|PARTITION|REBALANCE|COALESCE\(0|rand\(|uuid\(|OFFSET| TRUE")
REMOTE_TABLE = "remote_ledger"
VIEWS = ("recent", "latest", "totals")
# Each setting's share of the cases, and its values.
SETTINGS = {
    "autoBroadcastJoinThreshold": (0.2, ("-1", "-1", "1m", "50MB", "104857600", "1g")),
    "join.preferSortMergeJoin": (0.12, ("false",)),
    "shuffle.partitions": (0.1, ("1", "8", "16", "64", "1000")),
    "adaptive.enabled": (0.1, ("false",)),
    "sources.bucketing.enabled": (0.015, ("false",)),
    "sources.fileCompressionFactor": (0.015, ("0.5", "4")),
    "ansi.enabled": (0.04, ("false", "true")),
    "cbo.enabled": (0.22, ("true",)),
}


def make_settings(dice: Dice) -> Json:
    return {
        f"spark.sql.{name}": dice.choice(values) for name, (share, values) in SETTINGS.items() if dice.chance(share)
    }


def make_view(dice: Dice, sources: list[Source], name: str) -> tuple[Source, Sql]:
    """A view that every version accepts, since a catalog with a bad one could not be loaded."""
    dice.richness = 0.5
    while True:
        context = Context(dice, sources, make_query, fuel=dice.choice((1, 2)), hint_share=0.6, prefix=f"{name[0]}_")
        body = context.query(Request())
        if not RISKY.search(text(body.sql)) and not QUOTED_IN_HINT.search(text(body.sql)):
            return Source(name, body.columns), body.sql


def source_of(full_name: str, table: Json) -> Source:
    database, _, name = full_name.partition(".")
    keys = table.get("partitioning", {}).get("columns", [])
    columns = [
        Column(each["name"], kind_of(each["type"]), partitions=each["name"] in keys) for each in table["columns"]
    ]
    return Source(name, columns, database)


def make_catalog(dice: Dice, database: str) -> tuple[Json, list[Source]]:
    tables = make_tables(dice, database)
    sources = [source_of(name, table) for name, table in tables.items() if name.partition(".")[2] not in TARGET_LAYOUTS]
    tables[f"{database}.{REMOTE_TABLE}"] = remote_table()
    views = [make_view(dice, sources, name) for name in VIEWS]
    catalog = {"version": 1, "tables": tables, "views": {f"{database}.{view.name}": text(sql) for view, sql in views}}
    return catalog, sources + [view for view, _ in views]


def write(context: Context) -> Sql:
    dice = context.dice
    kinds = [kind_of(type_name) for type_name in TARGET_COLUMNS.values()]
    verb = dice.choice(("INSERT INTO", "INSERT OVERWRITE TABLE"))
    heads = {f"{verb} {table}": kinds for table in TARGET_LAYOUTS}
    heads[f"{verb} out_parted PARTITION (part = 1)"] = kinds[:-1]
    heads["CREATE TABLE out_new USING parquet AS"] = kinds
    head = dice.choice(list(heads))
    ctes = with_clause(context) if head.startswith("INSERT") and context.can_nest(0.15) else ""
    rows = context.query(Request(heads[head], top=True)).sql
    # Spark plans the write of a new table only as it runs. Planned without the write, a last LIMIT is special.
    return words(ctes, optional(f"{verb} out_plain" if "CREATE" in head and "LIMIT" in text(rows) else head), rows)


def preparation(context: Context) -> Sql:
    """A statement that names or caches something, for the query after it to use."""
    dice = context.dice
    context.fuel += 1
    if dice.chance(0.15):
        context.ctes.append(dice.choice(context.sources))
        return optional(f"CACHE LAZY TABLE {context.ctes[-1].name};")
    body, name = context.query(Request()), context.fresh("staged")
    context.ctes.append(Source(name, body.columns))
    context.fuel += 1
    verb = dice.pick({"CREATE TEMPORARY VIEW": 3, "CACHE LAZY TABLE": 2})
    return optional(words(f"{verb} {name} AS", body.sql, ";"))


def make_statement(dice: Dice, sources: list[Source]) -> Sql:
    if dice.chance(0.03):
        return remote_read(dice, f"{sources[0].database}.{REMOTE_TABLE}")
    dice.richness = dice.choice((0.3, 0.6, 1, 1, 1.4, 1.8))
    fuel = dice.pick({1: 0.4, 2: 3, 3: 4, 4: 3, 5: 2, 7: 1.5, 10: 0.6})
    context = Context(dice, sources, make_query, fuel, hint_share=dice.choice((0, 0.5, 0.9, 0.9)))
    setup = preparation(context) if context.fuel > 1 and dice.chance(0.06) else ""
    return words(setup, write(context) if dice.chance(0.08) else context.query(Request(top=True)).sql)


def generate(seed: int, count: int, folder: Path) -> Iterator[Case]:
    """Writes the catalogs into `folder`. A case depends on the seed and its own number alone."""
    for first in range(0, count, CASES_PER_CATALOG):
        database = f"db{seed}_{first // CASES_PER_CATALOG}"
        catalog, sources = make_catalog(Dice(database), database)
        (folder / f"{database}.json").write_text(json.dumps(catalog), "utf-8")
        for number in range(first, min(count, first + CASES_PER_CATALOG)):
            name = f"seed{seed}-{number:05}"
            dice = Dice(name)
            tree = make_statement(dice, sources)
            fields = {"id": name, "catalog": f"{database}.json", "settings": make_settings(dice)}
            yield Case(fields | {"sql": text(tree), "tree": tree}, folder)
