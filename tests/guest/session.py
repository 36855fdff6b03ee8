"""Several scripts in one boot. Each has a folder of its own, so each test sees only its files."""
import dataclasses
import json

from guest import bed
from support.rows import Rows

# `busy CPU` keeps a CPU in user mode until `rest`. `await FILE N` waits for N lines.
PRELUDE = """
set -e
busy() { taskset -c "$1" known_loop 1000000000000 & spinner=$!; }
rest() { kill "$spinner"; wait "$spinner" 2>/dev/null || :; }
await() { until [ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]; do sleep 0.05; done; }
"""


@dataclasses.dataclass
class Part:
    files: dict

    def text(self, name):
        return self.files[name].decode()

    def json(self, name):
        return json.loads(self.files[name])

    def rows(self, name):
        return Rows(self.files[name])


class Session:
    def __init__(self, scripts, run=bed.run, timeout=300, files=None, **options):
        script = "\n".join(
            f"mkdir -m 777 /out/{name}; cd /out/{name}; sh /tmp/{name} 2>stderr; echo $? >status"
            for name in scripts)
        self._files = run(script, timeout=timeout, **options, files={
            **(files or {}), **{name: PRELUDE + text for name, text in scripts.items()}}).files

    def __getitem__(self, name):
        part = Part({path.removeprefix(f"{name}/"): content
                     for path, content in self._files.items() if path.startswith(f"{name}/")})
        assert part.text("status") == "0\n", part.text("stderr")
        return part
