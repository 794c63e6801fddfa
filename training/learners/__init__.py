"""The kinds of learner. Each is quick to import, and loads torch only to train."""
