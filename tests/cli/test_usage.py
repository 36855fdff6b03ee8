"""A command line that is nearly right is told what to change."""
import pytest

from cli.driving import pmon


@pytest.mark.parametrize("args, words", [
    (("record", "sleep", 1), "“sleep” is not an option. To run it, put -- before it."),
    (("profile", "-g", "true"), "put -- before it"),
    (("topdown", "true"), "put -- before it"),
    (("stat",), "Say what to watch"),
    (("topdown",), "Say what to watch"),
    (("stat", "-p", 1, "sleep", 1), "use --duration"),
    (("stat", "-a", "-p", 1), "Give only one of"),
    (("summary", "--host", "far", "run.txt"), "without --host"),
], ids=lambda value: value[0] if isinstance(value, tuple) else "")
def test_the_message_names_the_cure(args, words):
    assert words in pmon(*args, status=2).stderr


def test_help_has_the_command_before_its_options_and_no_host_that_is_refused():
    assert "pmon record [OPTION…] [-- CMD...]" in pmon("record", "--help").stdout
    assert "--host" in pmon("list", "--help").stdout
    assert "--host" not in pmon("summary", "--help").stdout
