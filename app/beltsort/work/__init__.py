"""The work that grows with a batch, and the threads and processes that do it.

A task is a plain function whose arguments and result are mostly bytes, which are cheap to pass.
"""
