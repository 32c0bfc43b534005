"""Failures of `torch.testing` with a chosen error, and nights of them."""

from support.nights import case, name_of, store, write_report


def not_close(absolute, relative=None):
    """The message for these differences, at the tolerances of float32."""
    return (
        "AssertionError: Tensor-likes are not close!\n\nMismatched elements: 3 / 50 (6.0%)\n"
        f"Greatest absolute difference: {absolute} at index (1,) (up to 1e-05 allowed)\n"
        f"Greatest relative difference: {relative or absolute} at index (1,) "
        "(up to 1.3e-06 allowed)"
    )


def report_of(path, **errors):
    """A report with a float32 test of each op: its difference, both of them, or any result."""
    cases = [
        case(name_of(op, "float32"), error if isinstance(error, str) else _message(error))
        for op, error in errors.items()
    ]
    return write_report(path, [*cases, case(name_of("zeros", "float32"), "pass")])


def history_of(folder, *nights):
    """Store a run for each dict of errors by op."""
    for number, errors in enumerate(nights, 1):
        report = report_of(folder / "reports" / f"night-{number}" / "report.xml", **errors)
        store(folder / "history", report.parent, number)
    return folder / "history"


def _message(error):
    return not_close(*error) if isinstance(error, tuple) else not_close(error)
