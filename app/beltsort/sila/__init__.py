"""A SiLA 2 gateway. It is a process of its own, and reaches the service only as a client.

`features/` has the definitions, `gateway` and `sorting` carry their calls out, and `server` joins
the two.
"""
