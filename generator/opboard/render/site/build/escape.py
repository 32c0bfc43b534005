"""Keep users' text as text, in Markdown prose and in the blocks of HTML between it."""

import re

from jinja2 import pass_eval_context
from jinja2.ext import Extension
from jinja2.nodes import EvalContext
from markupsafe import Markup

BLOCK_START = '<div class="block" data-opboard>\n'
BLOCK_END = "\n</div><!-- block -->"

# An underscore inside a word means nothing to Markdown; the last branches would start a block.
_MEANINGFUL = re.compile(
    r"""[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff!"#$&'*<=>\[\\\]^`{|}~]"""
    r"|(?<![^\W_])_|_(?![^\W_])|^[-+: ]|^\d(?=\d*[.)] )"
)


def prose(text: str) -> str:
    """Entities are the one escape that every Markdown extension leaves alone."""
    return _MEANINGFUL.sub(lambda match: f"&#{ord(match[0])};", text)


def html_block(html: str) -> Markup:
    """Markdown looks for code fences and rewrites white space even inside HTML."""
    html = str(html)  # Markup would escape what is added to it
    for character in "`~\t\r":
        if character in html:  # twenty times faster than a `replace` that finds nothing
            html = html.replace(character, f"&#{ord(character)};")
    return Markup(f"{BLOCK_START}{html.strip()}{BLOCK_END}")  # noqa: S704 - Jinja has escaped it


@pass_eval_context
def finalize(context: EvalContext, value: object) -> object:
    """Escape what a template prints as prose. In HTML, Jinja's own escaping follows."""
    return value if context.autoescape or isinstance(value, Markup) else prose(str(value))


class HtmlTag(Extension):
    """`{% html %}` ... `{% endhtml %}` holds HTML inside a Markdown template."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:  # noqa: ARG002
        blank_line = "{{ '\\n\\n'|safe }}"
        return source.replace(
            "{% html %}", blank_line + "{% autoescape true %}{% filter html_block %}"
        ).replace("{% endhtml %}", "{% endfilter %}{% endautoescape %}" + blank_line)
