"""A position as pixels."""

import math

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


def picture(position: Position) -> NDArray[np.uint8]:
    """The board with South below, `[height, width, 3]`. Colours show owners; a weg has a ring."""
    table = position.rules.table
    rows, houses, has_banks = table["rows"], table["houses"], table["capture"] != "steal"
    height, width = rows * (CELL + LINE) + LINE, (houses + 2) * CELL
    image = np.full((height, width, 3), WOOD, np.uint8)
    for seeds, (row, column, owner, is_weg) in zip(position.seeds.tolist(), position._holes(), strict=True):
        x, y = (column + 1) * CELL + CELL // 2, (rows - 1 - row) * (CELL + LINE) + CELL // 2 + LINE // 2
        if is_weg:
            _disc(image, x, y, 31, OWNERS[owner])
        _hole(image, x, y, seeds, OWNERS[owner])
    for seat, x in enumerate([width - CELL // 2, CELL // 2]):
        if has_banks:
            _hole(image, x, (height - LINE) // 2, position.banks[seat], OWNERS[seat])
        if seat == position.mover and not position.is_over:
            _disc(image, x, LINE // 2 + 2 if seat else height - LINE // 2 - 2, 5, OWNERS[seat])
    return image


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
