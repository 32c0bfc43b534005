"""Tables, blocks and shortened lists for a terminal."""

from collections.abc import Collection, Iterable, Sequence

from opboard.render.text.lines import printable


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[int] = ()
) -> list[str]:
    """The lines of an aligned table. The columns whose indexes are in `right` hold numbers."""
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else printable(str(cell)) for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(widths[index]) if index in right else cell.ljust(widths[index])
            for index, cell in enumerate(row)
        ).rstrip()
        for row in cells
    ]


def join_blocks(blocks: Sequence[Sequence[str]]) -> str:
    """The blocks of lines as one text, with a blank line between those that have any."""
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def more(number: int, indent: str) -> list[str]:
    """A line that says how many items were left out, or no line if none was."""
    return [f"{indent}… and {number:,} more"] if number > 0 else []
