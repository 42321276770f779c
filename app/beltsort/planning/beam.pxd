cimport cython

ctypedef long long wide
ctypedef Py_ssize_t size


@cython.final
cdef class Beam:
    cdef size count, reach, width, levels, level, kept_count, heap_size
    cdef size end_level, end_slot, end_a, end_b
    cdef wide pull, move_price, travel_price, span_price, sorted_hash, end_cost, worst
    cdef int[::1] gap_scores, belts, firsts, lasts, parents, kept, gaps
    cdef long long[::1] costs, hashes, heap, seen_hashes, seen_costs, keys

    @cython.locals(count=size, position=size, dice=wide)
    cdef void _begin(self, const int[::1] ranks) noexcept

    @cython.locals(lowest=wide, disorder=wide, stalled=int, index=size)
    cpdef search(self)

    @cython.locals(ends="int[::1]", node=size)
    cdef _moves_to(self, size level, size slot)

    cdef inline size _row(self, size level, size slot) noexcept nogil

    @cython.locals(start=size, position=size, squares=wide, gaps=wide, rank=wide, gap=int)
    cdef wide _disorder(self, size slot) noexcept nogil

    @cython.locals(
        row=size, count=size, start=size, node=size, centre=size, span=size, a=size, b=size,
        before=size, first=size, rank=size,
        cost=wide, base=wide, pull=wide, opened=wide, total=wide, gain=wide, score=wide, extra=wide,
    )
    cdef void _try_moves(self, size slot) noexcept nogil

    @cython.locals(
        row=size, start=size, seen=size, slot=size, node=size, outer=wide, inner=wide, hashed=wide
    )
    cdef void _offer(self, size parent, size a, size b, wide cost, wide score) noexcept nogil

    @cython.locals(
        length=size, slot=size, node=size, source=size, target=size, position=size, a=size, b=size
    )
    cdef void _keep_level(self) noexcept nogil

    cdef inline void _sift_up(self, size at, wide entry) noexcept nogil

    @cython.locals(at=size, below=size)
    cdef inline void _replace_top(self, wide entry) noexcept nogil
