"""The pages of the manual, and the fenced snippets in them."""
import re
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]
FENCED = re.compile(r"^ *(```|~~~).*\n((?s:.*?))^ *\1 *$", re.MULTILINE)


@dataclass(frozen=True)
class Snippet:
    page: str
    line: int
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def commands(self):
        return self.text.replace("\\\n", "").splitlines()


def snippets_of(page):
    text = page.read_text()
    return [Snippet(page.name, text.count("\n", 0, found.start(2)) + 1, found[2]) for found in FENCED.finditer(text)]


def prose_of(page):
    return FENCED.sub("", page.read_text())


SNIPPETS = [snippet for page in PAGES for snippet in snippets_of(page)]


def find(name):
    """The snippet that "PAGE: TEXT" names: the only one on that page to hold that text."""
    page, text = name.split(": ", 1)
    found = [snippet for snippet in SNIPPETS if snippet.page == page and text in snippet.text]
    if len(found) != 1:
        raise LookupError(f"{len(found)} snippets of {page} hold {text!r}")
    return found[0]
