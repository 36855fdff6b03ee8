"""Reading what `pmon record` and `pmon stat` wrote."""
import csv
import itertools
import json


class Rows:
    """A recording as a table or as JSON Lines. Columns go by their names, without the unit."""

    def __init__(self, text, delimiter="\t"):
        text = text.decode() if isinstance(text, bytes) else text
        assert text.endswith("\n"), f"the last row is torn: {text[-200:]!r}"
        if text.startswith("{"):
            self.header, *self.rows = map(json.loads, text.splitlines())
            self.names = [column["name"] for column in self.header["columns"]]
        else:
            self._read_table(text, delimiter)
        assert all(len(row["values"]) == len(self.names) for row in self.rows)

    def _read_table(self, text, delimiter):
        self.header, *lines = csv.reader(text.splitlines(), delimiter=delimiter)
        first = 3 if self.header[2] == "cpu" else 2
        self.names = [title if " counted " in title else title.split(" [")[0]
                      for title in self.header[first:]]
        self.rows = [{"time": line[0], "elapsed_s": float(line[1]),
                      "cpu": int(line[2]) if first == 3 else None,
                      "values": [float(cell) if cell else None for cell in line[first:]]}
                     for line in lines]

    def __len__(self):
        return len(self.rows)

    def _of(self, cpu):
        return [row for row in self.rows if cpu is None or row["cpu"] == cpu]

    def column(self, name, cpu=None, key="values"):
        return [row[key][self.names.index(name)] for row in self._of(cpu)]

    def present(self, name, cpu=None):
        return [value for value in self.column(name, cpu) if value is not None]

    def steps(self, cpu=None):
        ends = [0] + [row["elapsed_s"] for row in self._of(cpu)]
        return [end - start for start, end in itertools.pairwise(ends)]

    def total(self, name, cpu=None):
        """The count behind a column of rates. Gaps add nothing."""
        rates = self.column(name, cpu)
        return sum((rate or 0) * step for rate, step in zip(rates, self.steps(cpu)))

    def phases(self, name, cpu=None):
        """The column's statuses, without repeats and passing gaps."""
        statuses = [status for status in self.column(name, cpu, "statuses") if status != "gap"]
        return [status for status, _ in itertools.groupby(statuses)]


def totals(text):
    """The events of `pmon stat --json`, by spec."""
    return {event["spec"]: event for event in json.loads(text)["events"]}
