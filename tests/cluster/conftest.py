import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cluster.nodes import Node

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A copy of what an egg is built from, since a build writes beside it."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "racecrawl", folder / "racecrawl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("scrapy.cfg", "setup.py", "pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="session")
def deploy(project):
    def run(*arguments, env=None):
        command = [sys.executable, "-m", "scrapyd_client.deploy", *arguments]
        result = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="session")
def egg(project, deploy):
    deploy("--build-egg", "project.egg")
    return project / "project.egg"


@pytest.fixture
def make_node(tmp_path, racecrawl):
    """A node has the environment that `racecrawl` has at that moment, and what is given. None removes a name."""
    nodes = []

    def make(**given):
        given = {"PYTHONPATH": None, **given}  # a checkout on that path would hide the egg
        env = {name: value for name, value in (racecrawl.env | given).items() if value is not None}
        nodes.append(Node(tmp_path / f"node{len(nodes)}", env))
        return nodes[-1]

    yield make
    for node in nodes:
        node.kill()
