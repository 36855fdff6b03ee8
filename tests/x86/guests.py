"""One boot for each processor, shared by the test files, and two at a time."""
import functools
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from guest.session import Session
from x86 import bed, rates

_pool = ThreadPoolExecutor(min(2, len(os.sched_getaffinity(0))))


class Guest:
    """Collects scripts while tests are collected, and runs them when the first result is needed."""

    def __init__(self, model, is_routine=False, **options):
        self.model, self.is_routine, self._options = model, is_routine, options
        self._scripts, self._phases, self._files, self._session = {}, {}, {}, None

    def __repr__(self):
        return "-".join([self.model, *self._options.values()])

    def add(self, name, script):
        self._scripts[name] = script

    def add_files(self, files):
        self._files.update(files)

    def add_rates(self, own):
        """Returns the guest's command that changes to them. Others stay as rates.ini has them."""
        self._phases[len(self._phases) + 1] = own
        return rates.enter(len(self._phases))

    def start(self):
        bed.require()
        self._session = self._session or _pool.submit(
            Session, self._scripts, run=bed.run, model=self.model, timeout=900,
            phases=self._phases, files=self._files, **self._options)

    def __getitem__(self, name):
        self.start()
        return self._session.result()[name]

    def param(self, *more):
        return pytest.param(self, *more, id="-".join(map(str, (self, *more))),
                            marks=[] if self.is_routine else [pytest.mark.full])


@functools.cache
def guest(model, **options):
    routine = ("skylake", "sapphirerapids", "alderlake", "zen4")
    return Guest(model, model in routine and not options, **options)
