"""Whole jobs, from paths and options to results. The operators and the command line call these."""
