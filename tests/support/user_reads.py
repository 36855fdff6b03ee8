"""What tests/library/user_reads.c prints."""


def ways(text):
    """Each way's read calls, status and value."""
    return {way: (int(calls), status, float(value))
            for way, calls, status, value in map(str.split, text.splitlines())}


def assert_only_its_own_thread_reads_registers(found, value, own_calls=0):
    assert found.pop("child")[:2] == (0, "invalid")
    assert found == {"own": (own_calls, "ok", value), "other-thread": (1, "ok", value),
                     "unnoticed-child": (1, "ok", value), "heir": (1, "ok", value)}, found
