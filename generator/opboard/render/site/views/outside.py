"""Links that lead off the site: to commits, source files and CI. An unknown one is empty."""

from dataclasses import dataclass
from urllib.parse import quote

from opboard.analyse.model import Board
from opboard.records import RunInfo
from opboard.render.site.views.listing import Row
from opboard.settings.schema import Links


@dataclass(frozen=True)
class OutsideLinks:
    board: Board
    templates: Links

    def commit(self, run: RunInfo) -> str:
        return _fill(self.templates.commit, commit=run.commit)

    def ci(self, run: RunInfo) -> str:
        return self.given(run.url) or _fill(self.templates.run, run=run.id)

    def between(self, good: int, bad: int) -> str:
        """The commits between the runs of these indexes."""
        base, head = (self.board.runs[index].info.commit for index in (good, bad))
        return _fill(self.templates.compare, base=base, head=head) if base != head else ""

    def of_test(self, test: Row, index: int = -1) -> list[tuple[str, str]]:
        """Labels and addresses, for a result of the run at `index`."""
        source = self.templates.source and _fill(
            self.templates.source,
            commit=self.board.runs[index].info.commit or "HEAD",
            file=test["file"] or "",
            line=str(test["line"] or 1),
        )
        links = (("source", source), ("CI job", self.given(test["url"])))
        return [(label, url) for label, url in links if url]

    @staticmethod
    def given(url: str | None) -> str:
        """A link that came with the input, unless following it could run a script."""
        return url if url and url.lower().startswith(("http://", "https://")) else ""


def _fill(template: str, **values: str) -> str:
    for key, value in values.items():
        if f"{{{key}}}" in template and not value:
            return ""
        template = template.replace(f"{{{key}}}", quote(value))
    return template
