"""A page before it is rendered."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Page:
    url: str  # from `urls`
    template: str  # a file in site_templates/
    title: str
    data: Mapping[str, object] = field(default_factory=dict)  # the template's variables
    tab: str = ""  # its label in the navigation; most pages stay out of it
    kind: str = ""  # shown beside a search result, such as "Op"
    aliases: tuple[str, ...] = ()  # other names that a search, or a note's file, may use
    is_spared: bool = False  # what the latest run lacks does not touch it, so it has no banner

    @property
    def path(self) -> str:
        """Its Markdown file."""
        return self.url.removesuffix(".html") + ".md"

    @property
    def root(self) -> str:
        """What leads from this page to the site's root."""
        return "../" * self.url.count("/")
