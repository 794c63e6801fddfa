"""Time `make quickstart` in a fresh clone, and publish its tables: python -m benchmarks.quickstart"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.pages import ROOT, publish

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch) / "ballyhoo"
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        start, cold = time.perf_counter(), os.environ | {"BALLYHOO_CACHE_DIR": str(Path(scratch) / "cache")}
        subprocess.run(["make", "quickstart"], cwd=clone, env=cold, check=True)
        seconds = time.perf_counter() - start
        tables = [
            f"```\n{path.read_text()}```"
            for kind in ("quick", "learned")
            for path in sorted(clone.glob(f"build/{kind}-*.txt"))
        ]
    publish(
        "quickstart",
        "The quickstart",
        "python -m benchmarks.quickstart",
        f"`make quickstart` took {seconds:.0f} s in a fresh clone, with the install and the compiling of the kernels. "
        "Training and evaluation both use seed 0, from which they derive separate games.",
        *tables,
    )
