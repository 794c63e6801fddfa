"""The games and their adapters. Imports nothing else of Ballyhoo, and never torch."""
