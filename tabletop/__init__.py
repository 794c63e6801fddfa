"""A game among people. Only `terminal` draws and reads keys."""
