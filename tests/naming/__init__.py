"""Tests of names and lines, on real compilers and runtimes."""
