"""The learner that imitates a teacher."""
