"""Storing and ranking made-up samples with stacks."""
import json

from bench.measure import PROGRAMS, output, take_turns


def samples(report, folder, options):
    def run(shape):
        return json.loads(output(PROGRAMS / "sample_cost", shape).stdout)

    result = take_turns(options.rounds, compiler=lambda: run("compiler"),
                        server=lambda: run("server"))
    compiler, server = result["compiler"], result["server"]
    report.bound("ranking and drawing a million samples, in 150,000 stacks",
                 compiler["flame_ms"], "ms", at_most=100, peer="inverting it",
                 theirs=compiler["invert_ms"])
    report.bound("memory for those samples", compiler["MB"], "MB", at_most=200)
    report.bound("memory for an hour of one busy CPU, in 30,000 stacks", server["MB"], "MB",
                 at_most=200)
    report.bound("taking in that hour", server["intake_s"], "s", at_most=1)
