"""A real Linux kernel on an emulated Arm PMU. Start at bed.py."""
