"""Redoes a claim's arithmetic from quoted operands."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from answers.gate.evidence import Fact
from answers.gate.figures import Figure
from answers.gate.matching import Wording, rounds_to
from answers.gate.units import PERCENT

LONGEST = 300
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_PLAIN = str.maketrans("×x·÷−–", "***/--", "$€£¥%")
_SHOWN = str.maketrans("*/-", "×÷−")


class Miscalculation(Exception):
    pass


@dataclass(frozen=True)
class Calculation:
    expression: str
    result: Decimal  # Of the numbers as they are written.
    scaled_result: Decimal  # Of what they stand for: 1,577 in a table in millions is 1,577,000,000.
    operands: list[Fact]

    @property
    def shown(self) -> str:
        return f"{self.expression.translate(_SHOWN)} = {formatted(self.result).translate(_SHOWN)}"

    def gives(self, figure: Figure, claim: Wording) -> bool:
        negative = figure.negative or figure.bracketed
        if negative != (self.result < 0) and (negative or not claim.says_below_zero):
            return False
        units = {unit for fact in self.operands for unit in (fact.figure.unit, *fact.table_units)}
        if (
            figure.unit == PERCENT
            and "/" in self.expression
            and PERCENT not in {f.figure.unit for f in self.operands}
        ):
            return rounds_to(
                self.scaled_result * (1 if re.search(r"\b100\b", self.expression) else 100), figure
            )
        if figure.unit not in ("", *units, *(["percentage point"] if PERCENT in units else [])):
            return False
        size = self.scaled_result if figure.scale or figure.unit else self.result
        # Rounding to one digit would let 1.4 pass as 1.
        return rounds_to(size, figure) and (
            abs(size) == figure.magnitude or len(figure.amount.as_tuple().digits) > 1
        )


def formatted(value: Decimal) -> str:
    places = max(4, 3 - value.adjusted())
    return f"{value:,.{places}f}".rstrip("0").rstrip(".")


def redo(expression: str, facts: list[Fact]) -> Calculation:
    """Of facts with the same number, the first is taken."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", expression.partition("=")[0].translate(_PLAIN)).strip()
    if len(text) > LONGEST or not re.fullmatch(r"[0-9.+\-*/() ]+", text):
        raise Miscalculation
    operands: list[Fact] = []

    def scaled(amount: Decimal) -> Decimal:
        for fact in sorted(facts, key=lambda fact: fact in operands):
            size = fact.figure.amount.scaleb(fact.figure.scale or fact.table_scale)
            if amount in (fact.figure.amount, size):
                operands.append(fact)
                return size
        raise Miscalculation

    try:
        tree = ast.parse(text, mode="eval").body
        result, scaled_result = _value(tree, lambda amount: amount), _value(tree, scaled)
    except (SyntaxError, ArithmeticError) as error:
        raise Miscalculation from error
    if len(operands) < 2 or _significand(result) != _significand(
        scaled_result
    ):  # Millions added to billions.
        raise Miscalculation
    return Calculation(ast.unparse(tree), result, scaled_result, operands)


def _value(node: ast.expr, operand: Callable[[Decimal], Decimal]) -> Decimal:
    match node:
        case ast.Constant(value=int() | float() as number):
            return operand(Decimal(str(number)))
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            return -_value(inner, operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            first, second = (
                Decimal(ast.unparse(side)) if _is_part_of_the_formula(side, node) else _value(side, operand)
                for side in (left, right)
            )
            return _OPERATORS[type(sign)](first, second)
    raise Miscalculation


def _is_part_of_the_formula(side: ast.expr, node: ast.BinOp) -> bool:
    """The only numbers that need no quote: the 100 of a percentage, the 1 of a growth rate, the n of a mean."""
    if not isinstance(side, ast.Constant):
        return False
    other = node.left if side is node.right else node.right
    if isinstance(node.op, ast.Mult):
        return side.value == 100 and isinstance(other, ast.BinOp)
    if isinstance(node.op, ast.Sub):
        return side.value == 1 and isinstance(other, ast.BinOp) and isinstance(other.op, ast.Div)
    return isinstance(node.op, ast.Div) and side is node.right and side.value == _summands(other) > 1


def _summands(node: ast.expr) -> int:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _summands(node.left) + _summands(node.right)
    return 1


def _significand(value: Decimal) -> Decimal:
    return round(value.scaleb(-value.adjusted()), 12) if value else value
