"""What `make test` installs on a machine that has nothing, with a stand-in for apt."""

import shutil
import subprocess

import pytest
from conftest import CHECKOUT

pytestmark = pytest.mark.quick
APT = """#!/bin/sh
[ "$1" = install ] || exit 0
for name; do case $name in install | -*) ;; *) echo "$name" >> "$PATH/installed"; ln -s "$0" "$PATH/$name";; esac; done
"""


@pytest.fixture
def programs(tmp_path):
    for name in ("env", "ln", "sed"):
        (tmp_path / name).symlink_to(shutil.which(name))
    write(tmp_path / "id", "#!/bin/sh\necho 0")
    return tmp_path


def write(program, text):
    program.write_text(text)
    program.chmod(0o755)


def set_up_tools(programs):
    command = [CHECKOUT / "scripts/setup.sh", "tools", ".venv"]
    return subprocess.run(command, env={"PATH": str(programs)}, capture_output=True, text=True)


def test_what_is_missing_is_installed_once(programs):
    write(programs / "apt-get", APT)
    write(programs / "wget", "")
    assert [set_up_tools(programs).returncode for _ in range(2)] == [0, 0]
    assert (programs / "installed").read_text().split() == ["redis-server", "npm"]


def test_without_a_package_manager_the_programs_are_named(programs):
    done = set_up_tools(programs)
    assert (done.returncode, done.stderr.rpartition(":")[2].split()) == (1, ["redis-server", "npm", "wget"])
