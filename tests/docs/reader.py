"""What a reader of the manual does: saves its code, types its commands, and compares what they print."""
import atexit
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, ENVIRONMENT, PLAIT, EndToEnd
from manual import CHECKOUT, find

CONTEXT = Path(__file__).resolve().parent / "context"
PLACEHOLDER = re.compile(r"@\{(.+?)\}")
PATH = f"{PLAIT.parent}:{os.environ['PATH']}"
TOKEN = "plait1-..."
claimed = set()


def runs(*names):
    """Says which snippets a test runs, each as "PAGE: TEXT", and passes them to it."""
    claimed.update(names)

    def decorate(test):
        return functools.wraps(test)(lambda self: test(self, *map(find, names)))
    return decorate


def snippets_in_context():
    return {name for file in CONTEXT.iterdir() for name in PLACEHOLDER.findall(file.read_text())}


def source_of(name):
    """A snippet of C++, with macros for what it leaves out."""
    snippet = find(name)
    text = snippet.text.replace(f'"{TOKEN}"', "OMITTED_TOKEN").replace("{ ... }", "{ OMITTED_BODY; }")
    return f'#line {snippet.line} "{snippet.page}"\n{text}'


@functools.cache
def program(name, *libraries):
    """Compiles context/NAME.cpp.in, with a snippet in place of each @{PAGE: TEXT}."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    source = folder / f"{name}.cpp"
    source.write_text(PLACEHOLDER.sub(lambda found: source_of(found[1]), (CONTEXT / f"{name}.cpp.in").read_text()))
    subprocess.run([PLAIT, "c++", "-std=c++23", "-O0", f"-I{CHECKOUT}/examples", source, *libraries,
                    "-o", folder / name], env=ENVIRONMENT, check=True)
    return folder / name


def fragments():
    return program("fragments", "-lgtest_main", "-lgtest")


def quotes():
    return program("quotes", "-lplait_traffic")


def steady(text, numbers):
    """Without tokens and effort, which vary with the machine, and without numbers unless they are asked for."""
    text = re.sub(r"plait1-\S+", TOKEN, text)
    text = re.sub(r"[\d,]+ executions?, [\d,]+ steps, [\d.,]+ \w+|(?<=\.) Shrunk from .*", "", text)
    # Real threads write the calls of one entry in any order.
    text = re.sub(r"(?<=The nearest is at line )\d+", "#", text)
    return re.sub(r" +", " ", text if numbers else re.sub(r"\d[\d,]*", "#", text))


class Reader(EndToEnd):
    def save(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def link(self, name, target):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).symlink_to(target)

    def link_examples(self):
        """As build/examples, so that nothing is written into the real one."""
        shutil.copytree(BUILD / "examples", self.folder / "build/examples", copy_function=os.symlink,
                        ignore=shutil.ignore_patterns("CMakeFiles", "*.jsonl", "ledger.txt"))

    def type(self, command, instead=None, **keywords):
        """Runs a command of the manual in a shell, with some of its words replaced by those that `instead` gives."""
        for words, others in (instead or {}).items():
            self.assertIn(words, command)
            command = command.replace(words, str(others))
        return self.call("sh", "-c", command, PATH=PATH, **keywords)

    def assert_shows(self, printed, sample, numbers=True):
        self.assertIn(steady(sample.text, numbers), steady(printed, numbers), f"{sample} is not in:\n{printed}")

    def token_in(self, printed):
        return re.search(r"plait1-\S+", printed)[0]
