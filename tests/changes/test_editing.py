import io
import shlex
import sys

from memory_hygiene.cli import prompts
from memory_hygiene.state import plans

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_an_edit_never_puts_a_mask_in_a_secrets_place(project, offer, monkeypatch, capsys):
    project.page("a.md", f"one\n\nDeploy with {KEY}")
    script = (
        "import sys, pathlib; f = pathlib.Path(sys.argv[1]); f.write_bytes(f.read_bytes().replace(b'Deploy', b'Go'))"
    )
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", script]))
    monkeypatch.setattr(sys, "stdin", io.StringIO("e\nq\n"))

    prompts.walk([offer("a.md", "one", "1")], project.scan().roots, project.settings())

    assert not plans.stored(project.settings().state_dir)
    assert "masked secret" in (asked := capsys.readouterr().err) and asked.count("Update a.md? [y/N]") == 2
