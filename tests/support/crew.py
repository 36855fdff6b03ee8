"""Giving orders to tests/workloads/crew.c."""
import subprocess

from support.paths import WORKLOADS


class Crew(subprocess.Popen):
    def __init__(self):
        super().__init__([WORKLOADS / "crew"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                         text=True, bufsize=1)

    def order(self, verb, name, amount=0):
        """Returns the thread's ID."""
        print(verb, name, amount, file=self.stdin)
        return int(self.stdout.readline())
