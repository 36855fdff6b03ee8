"""Tests of the command, on the host."""
