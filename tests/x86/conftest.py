import pytest

from x86.guests import Guest


@pytest.fixture(scope="package", autouse=True)
def guests_boot_ahead(request):
    """Starts every guest that a selected test takes, so that none waits for its turn."""
    for item in request.session.items:
        for value in getattr(getattr(item, "callspec", None), "params", {}).values():
            if isinstance(value, Guest):
                value.start()
