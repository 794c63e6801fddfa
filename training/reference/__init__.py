"""The reference learners. Each is one file that uses only the public interface, so that it can be copied."""
