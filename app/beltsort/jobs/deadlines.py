"""The times that keep hosts from contradicting each other. Each must be longer than the one before.

A host may begin a motion only while its permit lasts. A stop through another host is answered
after a longer wait, so no motion begins after that answer. A silent host loses its arm later
still, so two hosts never both have a permit.
"""

# How long after reading the store a host may begin a motion or a reset.
PERMIT_SECONDS = 2
# How long the caller of a stop waits to hear from the arm and the store.
STOP_WAIT_SECONDS = 3
# A reset that has not reached the arm by then could open a gripper when nobody expects it.
RESET_SECONDS = 5
# A shared store takes the arm from a host that it has not heard from for this long.
CLAIM_SILENCE_SECONDS = 6
