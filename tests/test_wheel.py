import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

from stories import headline, index, story

CHECKOUT = Path(__file__).parents[1]


def test_a_built_wheel_works_outside_the_checkout(tmp_path, serve):
    def call(*command):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout

    source = tmp_path / "source"
    shutil.copytree(CHECKOUT / "vbspider", source / "vbspider", ignore=shutil.ignore_patterns("__pycache__"))
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for path in filter(Path.is_file, CHECKOUT.iterdir()):
        shutil.copy(path, source)
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", source)
    (wheel,) = (tmp_path / "dist").iterdir()
    assert files - set(zipfile.ZipFile(wheel).namelist()) == set()

    # The dependencies are borrowed, so that no index is needed. A borrowed folder's editable installs stay out.
    venv.create(tmp_path / "env")
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/vbspider"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    next((tmp_path / "env").glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(site.getsitepackages()[0])
    assert call(python, "-c", "import vbspider; print(vbspider.__file__)").startswith(str(tmp_path / "env"))

    (tmp_path / "page.html").write_text(story("Alby"))
    assert json.loads(call(command, "extract", "page.html"))["title"] == headline("Alby")
    served = serve({"/": index(["/b"] * 12), "/b": story("Brack")})
    assert json.loads(call(command, "crawl", served.url, "--type", "news"))["title"] == headline("Brack")
