"""The statements of the two lectures, one topic a file."""
