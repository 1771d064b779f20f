"""The judge as a classifier, for the classes of a compaction that text overlap cannot decide."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge.batches import SOURCE_CHARS, Classifier
from memory_hygiene.judge.endpoint import family_warning
from memory_hygiene.judge.excerpts import excerpt, words
from memory_hygiene.judge.opinions import Document, Opinion
from memory_hygiene.judge.sources import CitedSources
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.reports.summary import Names
from memory_hygiene.text.secrets import mask

_DOCUMENTS = 3


@dataclass(frozen=True)
class Classified:
    opinions: tuple[Opinion, ...] = ()
    assessed: frozenset[Path] = frozenset()
    skipped: tuple[str, ...] = ()  # lines for the report, the same-family warning among them


def classify(
    memory: Memory, pages: Iterable[Page], classes: Mapping[str, str], context: Mapping[str, str]
) -> Classified:
    """Asks which of the classes (name -> meaning) each page is in. Never raises.

    A page is shown with its nearest neighbour, the code that it cites, and the parts of the `context` documents
    (name -> text) that are most like it. The caller decides which classes need an `Opinion.other`.
    """
    texts = {name: mask(text) for name, text in context.items()}
    vocabulary = {name: words(text) for name, text in texts.items()}
    cited = CitedSources(SOURCE_CHARS // 2 if texts else SOURCE_CHARS)

    def sources(memory: Memory, page: Page) -> list[Document]:
        about = words(page.body)
        likeness = {name: len(own & about) / (len(own) + 1) ** 0.5 for name, own in vocabulary.items()}
        nearest = sorted(filter(likeness.get, likeness), key=lambda name: -likeness[name])[:_DOCUMENTS]
        size = SOURCE_CHARS // 2 // max(1, len(nearest))
        documents = [Document(name, texts[name], excerpt(texts[name], about, size)) for name in nearest]
        return documents + cited(memory, page)

    try:
        judge = Classifier(memory.settings, classes, sources)
    except HygieneError as error:
        return Classified(skipped=(f"The judge was not asked: {error}",))
    readable = [page for page in pages if page.body.strip()]
    judge.read((memory, page) for page in readable)
    lines = [family_warning(memory.settings), *judge.skipped(Names([memory.root]))]
    assessed = frozenset(page.path for page in readable if page.path not in judge.left_out)
    return Classified(tuple(dict.fromkeys(judge.opinions)), assessed, tuple(filter(None, lines)))
