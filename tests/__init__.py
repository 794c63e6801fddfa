"""A regular package, since some dependencies install a top-level `tests` that would hide a namespace one."""
