"""What release 0.1.0 wrote and promised. README.md says where each file came from."""
