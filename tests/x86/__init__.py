"""Linux's own Intel and AMD perf drivers, on emulated PMUs. Start at bed.py."""
