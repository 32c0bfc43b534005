"""How much is read and kept. docs/inputs.md states the same figures."""

FILE_BYTES = 2**30
UNPACKED_BYTES = 8 * 2**30  # from one archive, with all that is nested in it
# No one layer of zip, gzip or xz shrinks anything this many times; only layers of bombs do.
PACKING_RATIO = 10_000
OVERPACKED_BYTES = 2 * 2**20  # from one archive, of what was packed tighter than that
MEMBERS = 200_000  # of one archive, with all that is nested in it
NESTING = 8  # layers of packing; a .tar.gz is two
MESSAGE_CHARACTERS = 4_000
TRACE_CHARACTERS = 20_000
ATTEMPTS = 2**16 - 1


def gibibytes(size: int) -> str:
    return f"{size / 2**30:g} GiB"
