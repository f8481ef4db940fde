"""Puts a query in plain words. What it has no words for stays SQL."""

import datetime
import math
import re
from decimal import Decimal
from typing import Any

from sqlglot import exp

from ingestion.tables.table import AS_WRITTEN, ROW_NUMBER

MOST_NAMED = 4
_PHRASES: dict[type, str] = {
    exp.Sum: "the total of {0}",
    exp.Avg: "the average of {0}",
    exp.Median: "the median of {0}",
    exp.Min: "the lowest {0}",
    exp.Max: "the highest {0}",
    exp.Year: "the year of {0}",
    exp.Month: "the month of {0}",
    exp.Day: "the day of {0}",
    exp.Abs: "the size of {0}",
    exp.EQ: "{0} is {1}",
    exp.Is: "{0} is {1}",
    exp.NEQ: "{0} is not {1}",
    exp.GT: "{0} is over {1}",
    exp.GTE: "{0} is at least {1}",
    exp.LT: "{0} is under {1}",
    exp.LTE: "{0} is at most {1}",
    exp.And: "{0} and {1}",
    exp.Or: "{0} or {1}",
    exp.Add: "{0} + {1}",
    exp.Sub: "{0} − {1}",
    exp.Mul: "{0} × {1}",
    exp.Div: "{0} ÷ {1}",
    exp.Paren: "({0})",
    exp.Subquery: "({0})",
    exp.Filter: "{0} {1}",
    exp.Where: "where {0}",
    exp.Having: "where {0}",
    exp.Null: "empty",
    exp.Star: "the rows",
    **dict.fromkeys(
        [exp.Alias, exp.Cast, exp.TryCast, exp.Round, exp.Lower, exp.Upper, exp.Trim, exp.Coalesce], "{0}"
    ),
}
_MATCHES = {("%", "%"): "contains", ("", "%"): "starts with", ("%", ""): "ends with", ("", ""): "is"}


def in_words(node: Any) -> str:
    match node:
        case None:
            return ""
        case exp.Select():
            return _select(node)
        case exp.Column(name=name) if not node.is_star:
            return "the place in the table" if name == ROW_NUMBER else f"“{name.removesuffix(AS_WRITTEN)}”"
        case exp.Cast(this=exp.Literal(name=day)) if node.is_type("date"):
            return str(day)
        case exp.Literal(name=text):
            return f"“{text}”" if node.is_string else text
        case exp.Like() | exp.ILike() if node.expression.is_string and not node.args.get("negate"):
            if parts := re.fullmatch("(%?)([^%_]+)(%?)", node.expression.name):
                return f"{in_words(node.this)} {_MATCHES[parts[1], parts[3]]} “{parts[2]}”"
        case exp.Min(this=exp.Column(name=name)) | exp.Max(this=exp.Column(name=name)) if name == ROW_NUMBER:
            return f"the {'first' if isinstance(node, exp.Min) else 'last'} place"
        case exp.Count(this=exp.Distinct(expressions=[column])):
            return f"the number of different values of {in_words(column)}"
        case exp.Count(this=column):
            return "the number of rows" + f" with {in_words(column)}" * isinstance(column, exp.Column)
        case exp.In(expressions=[_, *_] as values):
            return f"{in_words(node.this)} is {listed(list(map(in_words, values)), 'or')}"
        case exp.Between():
            return (
                f"{in_words(node.this)} is from {in_words(node.args['low'])} to {in_words(node.args['high'])}"
            )
        case exp.Not(
            this=exp.In(this=exp.Column(), expressions=[_, *_]) | exp.Is(this=exp.Column()) as test
        ) if test.this.name != ROW_NUMBER:
            return in_words(test).replace("” is ", "” is not ", 1)
        case exp.GT(expression=exp.Cast() as day) | exp.LT(expression=exp.Cast() as day) if day.is_type(
            "date"
        ):
            return f"{in_words(node.this)} is {'after' if isinstance(node, exp.GT) else 'before'} {in_words(day)}"
        case _ if type(node) in _PHRASES and not node.args.get("negate"):
            return _PHRASES[type(node)].format(in_words(node.this), in_words(node.args.get("expression")))
    return node.sql("duckdb")


def listed(items: list[str], joiner: str = "and", most: int = MOST_NAMED) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def formatted(value: Any, unit: str = "", is_year: bool = False) -> str:
    """A computed value. Fourteen digits hide what binary fractions add to a sum."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        days = formatted(value / datetime.timedelta(days=1))
        return f"{days} day{'s' * (days != '1')}"
    if not isinstance(value, int | float | Decimal):
        return "" if value is None else str(value)
    if not math.isfinite(value):  # DuckDB divides by zero without an error.
        return "undefined"
    digits, decimals = (14, 4) if abs(float(value)) >= 0.01 else (4, 20)
    number = Decimal(f"{value:.{digits}g}")
    text = f"{abs(number):{'' if is_year else ','}.{decimals}f}".rstrip("0").rstrip(".")
    if unit and unit in "$€£¥₹":
        return f"{'-' * (number < 0)}{unit}{text}{'0' * (text[-2:-1] == '.')}"
    return f"{'-' * (number < 0)}{text}{' ' * (unit not in '%')}{unit}"


def _select(select: exp.Select) -> str:
    parts = select.args
    keys = [_resolved(key, select) for key in parts["group"].expressions] if parts.get("group") else []
    shown = [each.unalias() for each in select.expressions]
    order = (
        parts["qualify"].find(exp.Order)
        if parts.get("qualify")
        else parts.get("limit") and parts.get("order")
    )
    if order:
        what = _ranked(
            shown, _resolved(order.expressions[0].this, select), order.expressions[0].args.get("desc")
        )
    else:
        figures = [each for each in shown if each not in keys]
        what = listed(list(map(in_words, figures or keys)), most=8)
        what += f" for each {listed(list(map(in_words, keys)))}" * bool(keys and figures)
    source = parts.get("from_") and parts["from_"].this
    words = [what, f"from {in_words(source)}" if isinstance(source, exp.Subquery) else ""]
    words += [in_words(parts.get("where")), in_words(parts.get("having"))]
    words += [f"after the first {in_words(parts['offset'].expression)}"] if parts.get("offset") else []
    return " ".join(filter(None, words))


def _ranked(shown: list[Any], key: Any, descending: bool) -> str:
    others = listed([in_words(each) for each in shown if each != key], most=8)
    if key.name == ROW_NUMBER:
        return f"{others} of the {'last' if descending else 'first'} row"
    extreme = f"the {'highest' if descending else 'lowest'} {in_words(key).removeprefix('the ')}"
    return extreme if shown[0] == key else f"{others} with {extreme}"


def _resolved(key: Any, select: exp.Select) -> Any:
    """What a number or an alias in GROUP BY or ORDER BY stands for."""
    named = {str(number): each for number, each in enumerate(select.expressions, 1)}
    named |= {each.alias: each for each in select.expressions if each.alias}
    return (
        named[key.name].unalias() if isinstance(key, exp.Literal | exp.Column) and key.name in named else key
    )
