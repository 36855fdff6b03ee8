"""Counts results, subtest by subtest, from the logs of meson and pytest."""
import json
import re
from xml.etree import ElementTree


class Tally:
    def __init__(self):
        self.passed = self.skipped = 0
        self.failures = []

    def __str__(self):
        return f"{self.passed} passed, {len(self.failures)} failed, {self.skipped} skipped"

    def add(self, name, has_passed):
        if has_passed:
            self.passed += 1
        else:
            self.failures.append(name)

    def add_meson_log(self, label, text):
        """TEXT is testlog.json: a line for each program, with the TAP that it printed."""
        for program in map(json.loads, text.splitlines()):
            name = f"{label}: {program['name']}"
            results = re.findall(r"^(ok|not ok) (.*)", program.get("stdout", ""), re.MULTILINE)
            failures_before = len(self.failures)
            for verdict, subtest in results:
                if re.search(r"# (SKIP|TODO)", subtest):
                    self.skipped += 1
                else:
                    self.add(f"{name} {subtest}", verdict == "ok")
            if program["result"] not in ("OK", "SKIP", "EXPECTEDFAIL"):
                # A crash, a leak or a timeout prints no "not ok".
                if len(self.failures) == failures_before:
                    self.add(f"{name} ({program['result']})", False)
            elif not results and program["result"] == "SKIP":
                self.skipped += 1
            elif not results:
                self.passed += 1

    def add_junit(self, text):
        for case in ElementTree.fromstring(text).iter("testcase"):
            outcomes = {child.tag for child in case}
            has_failed = bool(outcomes & {"failure", "error"})
            if "skipped" in outcomes and not has_failed:
                self.skipped += 1
            else:
                self.add(f"{case.get('classname')}: {case.get('name')}", not has_failed)
