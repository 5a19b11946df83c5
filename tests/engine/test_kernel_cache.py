import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from werdict.kernels import ahead
from werdict.scoring.pipeline import warm_up

PROGRAM = """
from werdict.kernels.compiler import kernel

@kernel
def double(number):
    return 2 * number

print(double(4), sum(double.stats.cache_hits.values()), double.targetoptions["nogil"])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="the home folder is found differently")
def test_kernels_are_cached_where_neither_install_nor_home_can_be_written(tmp_path):
    # A file in the way stops even root from making these folders.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path), "PATH": os.environ["PATH"]}
    runs = [
        subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path, env=environment, text=True)
        for _ in range(2)
    ]
    assert runs == ["8 0 True\n", "8 1 True\n"]


def test_a_kernel_is_compiled_again_when_a_file_of_subroutines_changes(tmp_path):
    package = Path(ahead.__file__).parents[1]
    shutil.copytree(package, tmp_path / "werdict", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "program.py").write_text(PROGRAM)

    def cache_hits():
        return subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path, text=True).split()[1]

    assert [cache_hits(), cache_hits()] == ["0", "1"]
    with (tmp_path / "werdict/kernels/table.py").open("a") as subroutines:
        subroutines.write("# changed\n")
    assert cache_hits() == "0"


def test_kernels_are_compiled_ahead_for_the_types_that_they_are_called_with():
    warm_up()
    for kernel in ahead.KERNELS:
        assert kernel.signatures == [ahead.argument_types(kernel)]
