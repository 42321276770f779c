cimport cython

from beltsort.planning.splay cimport SplayTree


@cython.locals(count=int, index=int, rank_at="int[::1]")
cpdef ranks_of(const int[::1] order)

@cython.locals(
    count=int, window=int, done=int, steps=int, step=int,
    tree=SplayTree, fork_of="int[::1]", position_of="int[::1]",
)
cpdef selection_positions(const int[::1] order)

@cython.locals(count=int, used=Py_ssize_t, index=int, ends="int[::1]")
cpdef selection_moves(const int[::1] positions)

@cython.locals(
    count=cython.longlong, window=int, room=int, done=int, made=int, steps=int, step=int,
    ahead=int, left=int, tree=SplayTree, fork_of="int[::1]", ends="int[::1]",
)
cpdef hop_moves(ranks, int reach, int most)
