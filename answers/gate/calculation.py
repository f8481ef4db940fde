"""Redoes the arithmetic that a sentence gives in braces, as in "a margin of 25% {300 / 1,200}"."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

IN_BRACES = re.compile(r" ?\{([^{}]{1,400})\}")
# Those of percentages, means, scales, the calendar and the clock.
CONSTANTS = frozenset(map(Decimal, (0, 0.5, 1, 2, 3, 4, 5, 7, 12, 24, 52, 60, 100, 360, 365, 1000, 10**6)))
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_COMPARISONS = {ast.Lt: operator.lt, ast.Gt: operator.gt, ast.LtE: operator.le, ast.GtE: operator.ge}
_PLAIN = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-", "–": "-", "^": "**"} | dict.fromkeys("$€£¥%"))
_SHOWN = str.maketrans("*/-", "×÷−")


class Miscalculation(Exception):
    pass


class Calculation(NamedTuple):
    shown: str
    result: Decimal | None  # None for a comparison.
    operands: list[Decimal]


def redo(expression: str) -> Calculation:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", re.split("(?<![<>])=", expression)[0].translate(_PLAIN))
    try:
        tree = ast.parse(text.strip(), mode="eval").body
        # A comparison that does not hold has no value either, and so is refused.
        result = None if isinstance(tree, ast.Compare) and _holds(tree) else _value(tree)
    except (SyntaxError, ArithmeticError, ValueError, RecursionError) as error:
        raise Miscalculation from error
    operands = [Decimal(str(node.value)) for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    shown = ast.unparse(tree).replace("**", "^") + ("" if result is None else f" = {_formatted(result)}")
    return Calculation(shown.translate(_SHOWN), result, operands)


def _value(node: ast.expr) -> Decimal:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Decimal(str(number))
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            return -_value(inner)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(left), _value(right))
            if value.is_finite() and abs(value.adjusted()) < 40:
                return value
    raise Miscalculation


def _holds(comparison: ast.Compare) -> bool:
    values = [_value(side) for side in (comparison.left, *comparison.comparators)]
    steps = zip(map(type, comparison.ops), values, values[1:], strict=False)
    return all(sign in _COMPARISONS and _COMPARISONS[sign](left, right) for sign, left, right in steps)


def _formatted(value: Decimal) -> str:
    return f"{value:,.{max(4, 3 - value.adjusted())}f}".rstrip("0").rstrip(".")
