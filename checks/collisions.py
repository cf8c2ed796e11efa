"""Finds overlapping shapes in an engraved SVG file, using only the file's geometry.

A glyph's bounding box comes from its outline, and a text element's from its font size and `textLength`.
To list the collisions in some files, run `python checks/collisions.py score.svg...`.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from fontTools.pens.boundsPen import BoundsPen
from fontTools.svgLib.path import parse_path

# The line metrics of Times, as fractions of the font size. They enclose every one of its letters.
FONT_ASCENT = 0.89
FONT_DESCENT = 0.22
# Coordinates are written to a tenth of a unit, which is a hundredth of a staff space.
ROUNDING_TOLERANCE = 0.11
# The cell size of the spatial hash, in SVG units.
CELL_WIDTH = 32
CELL_HEIGHT = 128

# Shapes of these kinds may overlap anything.
BACKGROUND_KINDS = {"paper", "staff-line"}
# Pairs of kinds that may overlap anywhere.
ALLOWED_ANYWHERE = [{"tie", "barline"}, {"tie", "ledger"}, {"pattern", "pattern-name"}]
# Pairs of kinds that may overlap within one note, one group of beamed notes, or one bracket.
ALLOWED_IN_GROUP = [{"stem", "beam"}, {"stem", "flag"}, {"beam"}, {"bracket"}]
# Pairs of kinds that may overlap within one note, if one shape lies within the other's width.
ALLOWED_IF_NESTED = [{"notehead", "stem"}, {"notehead", "ledger"}, {"ledger", "stem"}]

# Left, top, right and bottom.
BoundingBox = tuple[float, float, float, float]


class Shape(NamedTuple):
    """A drawn element: its bounding box on the page, its first CSS class and its parent element."""

    left: float
    top: float
    right: float
    bottom: float
    kind: str
    group: ElementTree.Element


@cache
def measure_outline(path_data: str) -> BoundingBox:
    pen = BoundsPen(None)
    parse_path(path_data, pen)
    left, top, right, bottom = pen.bounds
    return left, top, right, bottom


def apply_transform(box: BoundingBox, transform: str) -> BoundingBox:
    """Apply the SVG attribute `transform`, which may hold only translations and scalings, to `box`."""
    left, top, right, bottom = box
    for name, arguments in reversed(re.findall(r"(\w+)\(([^)]*)\)", transform)):
        x, y = (float(number) for number in (arguments.split() * 2)[:2])
        if name == "translate":
            left, right = left + x, right + x
            top, bottom = top + y, bottom + y
        elif name == "scale":
            left, right = sorted((left * x, right * x))
            top, bottom = sorted((top * y, bottom * y))
        else:
            raise ValueError(f"unsupported transform {name!r}: expected translate or scale")
    return left, top, right, bottom


def measure_element(
    element: ElementTree.Element, tag: str, glyph_boxes: dict[str, BoundingBox]
) -> BoundingBox:
    """Return the bounding box of `element` before any transform."""
    x, y = float(element.get("x", 0)), float(element.get("y", 0))
    match tag:
        case "use":
            left, top, right, bottom = glyph_boxes[element.attrib["href"][1:]]
            return left + x, top + y, right + x, bottom + y
        case "rect":
            return x, y, x + float(element.attrib["width"]), y + float(element.attrib["height"])
        case "text":
            font_size = float(element.attrib["font-size"])
            width = float(element.attrib["textLength"])
            return x, y - FONT_ASCENT * font_size, x + width, y + FONT_DESCENT * font_size
        case "path":
            return measure_outline(element.attrib["d"])
    raise ValueError(f"unsupported element <{tag}>: expected use, rect, text or path")


def parse_shapes(svg: str) -> list[Shape]:
    root = ElementTree.fromstring(svg)
    glyph_boxes = {
        path.attrib["id"]: apply_transform(measure_outline(path.attrib["d"]), path.get("transform", ""))
        for path in root.iterfind("{*}defs/*")
    }

    def iter_shapes(group: ElementTree.Element, parent_transform: str) -> Iterator[Shape]:
        for element in group:
            tag = element.tag.rpartition("}")[2]
            transform = parent_transform + element.get("transform", "")
            if tag == "g":
                yield from iter_shapes(element, transform)
            elif tag not in ("defs", "style", "title"):
                box = apply_transform(measure_element(element, tag, glyph_boxes), transform)
                yield Shape(*box, element.attrib["class"].split()[0], group)

    return list(iter_shapes(root, ""))


def is_overlapping(first: Shape, second: Shape) -> bool:
    overlap_width = min(first.right, second.right) - max(first.left, second.left)
    overlap_height = min(first.bottom, second.bottom) - max(first.top, second.top)
    return min(overlap_width, overlap_height) > ROUNDING_TOLERANCE


def is_overlap_allowed(first: Shape, second: Shape) -> bool:
    kinds = {first.kind, second.kind}
    is_same_group = first.group is second.group
    if kinds in ALLOWED_IF_NESTED and is_same_group:
        narrow, wide = sorted((first, second), key=lambda shape: shape.right - shape.left)
        return max(wide.left - narrow.left, narrow.right - wide.right) <= ROUNDING_TOLERANCE
    return kinds in ALLOWED_ANYWHERE or (kinds in ALLOWED_IN_GROUP and is_same_group)


def find_collisions(shapes: list[Shape]) -> list[str]:
    """Describe each pair of `shapes` whose bounding boxes overlap where that is not allowed."""
    collisions = []
    # Only shapes that share a cell of this spatial hash can overlap.
    cells: dict[tuple[int, int], list[Shape]] = {}
    for shape in shapes:
        if shape.kind in BACKGROUND_KINDS:
            continue
        neighbours: set[Shape] = set()
        for column in range(int(shape.left // CELL_WIDTH), int(shape.right // CELL_WIDTH) + 1):
            for row in range(int(shape.top // CELL_HEIGHT), int(shape.bottom // CELL_HEIGHT) + 1):
                cell = cells.setdefault((column, row), [])
                neighbours.update(cell)
                cell.append(shape)
        for neighbour in neighbours:
            if is_overlapping(shape, neighbour) and not is_overlap_allowed(shape, neighbour):
                collisions.append(f"{shape.kind} and {neighbour.kind} at {shape.left:.0f}, {shape.top:.0f}")
    return collisions


def find_page_overflows(shapes: list[Shape]) -> list[str]:
    """Describe each of `shapes` that extends beyond the page."""
    page = next(shape for shape in shapes if shape.kind == "paper")
    return [
        f"{shape.kind} outside the page at {shape.left:.0f}, {shape.top:.0f}"
        for shape in shapes
        if shape.left < page.left
        or shape.right > page.right
        or shape.top < page.top
        or shape.bottom > page.bottom
    ]


def find_layout_errors(svg_paths: list[Path]) -> list[str]:
    """Describe every collision and page overflow in the files at `svg_paths`."""
    errors = []
    for path in svg_paths:
        shapes = parse_shapes(path.read_text())
        errors += [f"{path.name}: {error}" for error in find_collisions(shapes) + find_page_overflows(shapes)]
    return errors


def main() -> None:
    svg_paths = [Path(argument) for argument in sys.argv[1:]]
    errors = find_layout_errors(svg_paths)
    print(*errors, f"{len(errors)} in {len(svg_paths)} files", sep="\n")
    sys.exit(1 if errors else 0)


if __name__ == "__main__":
    main()
