import pytest

from memory_hygiene.changes.edits import located
from memory_hygiene.model import Append, Archive, Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.encoding import decode


@pytest.fixture
def mend(project):
    """Makes the edits that are proposed for one rule, and returns the next scan."""

    def mend(rule, **flags):
        edits = [edit for each in project.scan(**flags).proposals if each.rule == rule for edit in each.edits]
        assert edits
        for path in {edit.path for edit in edits if isinstance(edit, Splice)}:
            page = pages.read(path)
            splices = {located(page, edit) for edit in edits if isinstance(edit, Splice) and edit.path == path}
            path.write_bytes(decode(page.data).spliced((each.start, each.end, each.text) for each in splices))
        for edit in edits:
            if isinstance(edit, Append):
                with edit.path.open("a", encoding="utf-8") as file:
                    file.write(edit.text)
            elif isinstance(edit, Archive):
                edit.path.unlink()
        after = project.scan(**flags)
        assert not [each for each in after.findings if each.rule in (rule, "unreadable", "frontmatter-broken")]
        return after

    return mend
