"""The pages agree with each other, with the checkout and with the command."""
import re

from harness import PLAIT, EndToEnd
from manual import CHECKOUT, PAGES, prose_of


def links_of(page):
    without_code = re.sub(r"`[^`]*`", "", prose_of(page))
    return [link for link in re.findall(r"\]\(([^)]+)\)", without_code) if "://" not in link]


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Pages(EndToEnd):
    def flags_of(self, *subcommand):
        lines = re.findall(r"^  (-\S+)", self.call(PLAIT, *subcommand, "--help"), re.MULTILINE)
        return set(re.findall(r"--([\w-]+)", " ".join(lines))) - {"help"}

    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for link in links_of(page):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_links_to_every_page(self):
        pages = {f"docs/{page.name}" for page in CHECKOUT.glob("docs/*.md")}
        self.assertEqual(pages - set(links_of(CHECKOUT / "README.md")), set())

    def test_the_page_of_options_has_a_row_for_each_option_and_no_other(self):
        tables = prose_of(CHECKOUT / "docs/options.md").partition("\n## ")[2]
        self.assertEqual(set(re.findall(r"^\| `([\w-]+)`", tables, re.MULTILINE)), self.flags_of("run"))

    def test_the_flags_of_the_other_commands_are_on_their_pages(self):
        traffic = [("traffic", verb) for verb in ("record", "replay", "classes", "diff")]
        for pages, subcommands in ("campaigns.md", [("fuzz",), ("merge",)]), ("traffic*.md", traffic):
            text = "".join(page.read_text() for page in CHECKOUT.glob(f"docs/{pages}"))
            described = set(re.findall(r"--([\w-]+)", text)) | self.flags_of("run")
            for subcommand in subcommands:
                self.assertEqual(self.flags_of(*subcommand) - described, set(), subcommand)
