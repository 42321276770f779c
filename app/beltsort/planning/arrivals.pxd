cimport cython


@cython.locals(count=Py_ssize_t, index=Py_ssize_t, most=Py_ssize_t, table="long long[::1]")
cpdef arrival_order(inversions)

@cython.locals(
    count=int, top=int, node=int, index=int, skip=cython.longlong, place=int, step=int,
    rank_at="int[::1]", free="int[::1]",
)
cdef _place_ranks(const long long[::1] table)

@cython.locals(count=int, index=int, node=int, inversions=cython.longlong, passed="int[::1]")
cpdef count_inversions(const int[::1] ranks)
