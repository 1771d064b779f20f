import pytest

AUTH = "def login(user):\n    check_password(user)\n    return user\n\n\ndef check_password(user):\n    return True\n"


@pytest.fixture
def app(project):
    """A small project, committed 60 days ago."""
    project.write("src/auth.py", AUTH)
    project.write("src/util.py", "def slugify_title(text):\n    return text.lower()\n")
    project.commit("Start", age=60)
    return project
