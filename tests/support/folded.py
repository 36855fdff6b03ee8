"""Stacks in the folded format."""
import re


class Folded:
    def __init__(self, text):
        self.weights = [(stack, int(weight)) for stack, _, weight in
                        (line.rpartition(" ") for line in text.splitlines())]

    def weight(self, pattern):
        return sum(weight for stack, weight in self.weights if re.search(pattern, stack))

    def share(self, part, whole=""):
        """Of the stacks that match the regular expression WHOLE, the percentage that match PART."""
        return 100 * self.weight(part) / self.weight(whole)
