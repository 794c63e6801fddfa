"""The Ballyhoo benchmark: its protocol, its results, and the comparison of two learners."""
