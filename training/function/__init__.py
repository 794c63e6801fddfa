"""Any function as a learner."""
