"""A position as pixels, and as a drawing."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._native import Position

Colour = tuple[int, int, int]

CELL, LINE = 64, 16
WOOD, PIT, SEED, SHADE = (140, 82, 36), (74, 39, 16), (205, 208, 182), (96, 102, 78)
OWNERS = (246, 205, 114), (143, 216, 226)
# Five rows of three pixels for each digit, as octal numbers.
DIGITS = ["75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717"]
GOLDEN_ANGLE = 2.399963
MOST_SEEDS = 24


class Pit(NamedTuple):
    """A hole or a bank, with the place of its centre."""

    x: int
    y: int
    seeds: int
    owner: int
    is_weg: bool = False
    letter: str = ""


def _layout(position: Position) -> tuple[int, int, list[Pit], list[tuple[int, int, int]]]:
    """The width, the height, the pits with South's below, and the place and seat of the mover's mark."""
    table, pits, marks = position.rules.table, [], []
    rows, houses, has_banks = table["rows"], table["houses"], table["capture"] != "steal"
    height, width = rows * (CELL + LINE) + LINE, (houses + 2) * CELL
    for seeds, (row, column, owner, is_weg, letter) in zip(
        position.seeds.tolist(), position._holes(), strict=True
    ):
        x, y = (column + 1) * CELL + CELL // 2, (rows - 1 - row) * (CELL + LINE) + CELL // 2 + LINE // 2
        pits.append(Pit(x, y, seeds, owner, is_weg, letter))
    for seat, x in enumerate([width - CELL // 2, CELL // 2]):
        if has_banks:
            pits.append(Pit(x, (height - LINE) // 2, position.banks[seat], seat))
        if seat == position.mover and not position.is_over:
            marks.append((x, LINE // 2 + 2 if seat else height - LINE // 2 - 2, seat))
    return width, height, pits, marks


def picture(position: Position) -> NDArray[np.uint8]:
    """The board as `[height, width, 3]`. Colours show owners; a weg has a ring."""
    width, height, pits, marks = _layout(position)
    image = np.full((height, width, 3), WOOD, np.uint8)
    for pit in pits:
        if pit.is_weg:
            _disc(image, pit.x, pit.y, 31, OWNERS[pit.owner])
        _hole(image, pit.x, pit.y, pit.seeds, OWNERS[pit.owner])
    for x, y, seat in marks:
        _disc(image, x, y, 5, OWNERS[seat])
    return image


def drawing(position: Position) -> str:
    """The same board as SVG, with each hole's count and letter."""
    width, height, pits, marks = _layout(position)
    parts = [f'<title>{position.text}</title><rect width="100%" height="100%" rx="12" fill="rgb{WOOD}"/>']
    for x, y, seeds, owner, is_weg, letter in pits:
        colour = f"rgb{OWNERS[owner]}"
        ring = f' stroke="{colour}" stroke-width="3"' if is_weg else ""
        parts.append(f'<circle cx="{x}" cy="{y}" r="28" fill="rgb{PIT}"{ring}/>')
        parts.append(f'<text x="{x}" y="{y + 8}" font-size="24" fill="{colour}">{seeds}</text>')
        parts.append(f'<text x="{x}" y="{y + 43}" font-size="13" fill="white">{letter}</text>')
    parts += [f'<circle cx="{x}" cy="{y}" r="5" fill="rgb{OWNERS[seat]}"/>' for x, y, seat in marks]
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    style = 'font-family="sans-serif" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(parts)}</svg>'


def _hole(image: NDArray[np.uint8], x: int, y: int, seeds: int, colour: Colour) -> None:
    _disc(image, x, y, 28, PIT)
    for at in range(min(seeds, MOST_SEEDS)):
        radius, angle = 6 * math.sqrt(at % 13 + 0.5), at * GOLDEN_ANGLE
        place = round(x + radius * math.cos(angle)), round(y + radius * math.sin(angle))
        _disc(image, *place, 5, SHADE)
        _disc(image, *place, 4, SEED)
    for at, digit in enumerate(str(seeds)):
        bits = np.array([[int(row) >> shift & 1 for shift in (2, 1, 0)] for row in DIGITS[int(digit)]], bool)
        left = x - 4 * len(str(seeds)) + 8 * at + 1
        image[y + 33 : y + 43, left : left + 6][bits.repeat(2, 0).repeat(2, 1)] = colour


def _disc(image: NDArray[np.uint8], x: int, y: int, radius: int, colour: Colour) -> None:
    steps = np.arange(-radius, radius + 1) ** 2
    inside = steps[:, None] + steps <= radius * (radius + 0.5)
    image[y - radius : y + radius + 1, x - radius : x + radius + 1][inside] = colour
