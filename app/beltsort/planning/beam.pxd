cimport cython

ctypedef long long wide
ctypedef Py_ssize_t size


@cython.final
cdef class Beam:
    cdef size count, reach, width, levels, level, kept_count, heap_size
    cdef size end_level, end_slot, end_a, end_b
    cdef bint joins_first
    cdef wide pull, move_price, travel_price, span_price, sorted_hash, end_cost, worst
    cdef int[::1] gap_scores, belts, longest, least, firsts, lasts, parents, kept, gaps, positions
    cdef long long[::1] disorders, costs, hashes, heap, seen_hashes, seen_costs, keys
    cdef long long[::1] sums, moments

    @cython.locals(count=size, position=size, dice=wide)
    cdef void _begin(self, const int[::1] ranks) noexcept

    @cython.locals(lowest=wide, disorder=wide, stalled=int, index=size, slot=size)
    cpdef search(self, size useful_reach)

    @cython.locals(ends="int[::1]", node=size)
    cdef _moves_to(self, size level, size slot)

    cdef inline size _row(self, size level, size slot) noexcept nogil

    @cython.locals(index=size)
    cdef bint _any_within(self, size reach) noexcept nogil

    @cython.locals(row=size, start=size, position=size, squares=wide, gaps=wide, away=wide)
    cdef void _score_afresh(self, size slot) noexcept nogil

    cdef inline int _gap(self, size at) noexcept nogil

    @cython.locals(
        row=size, count=size, start=size, filled=size,
        a=size, b=size, stop=size, before=size, first=size, rank=size, base=wide, room=wide,
        pull=wide, opened=wide, total=wide, gain=wide, least=wide, change=wide,
    )
    cdef void _try_moves(self, size slot) noexcept nogil

    @cython.locals(
        row=size, count=size, start=size, position=size, rank=size, low=size, high=size,
        a=size, b=size, found=bint, base=wide, gain=wide, change=wide,
    )
    cdef bint _try_joins(self, size slot) noexcept nogil

    @cython.locals(node=size, travel=size, opening=size)
    cdef inline wide _extra_price(self, size slot, size a, size b) noexcept nogil

    @cython.locals(
        row=size, start=size, seen=size, slot=size, node=size, longest=size,
        cost=wide, disorder=wide, outer=wide, inner=wide, hashed=wide,
    )
    cdef void _offer(self, size parent, size a, size b, wide change) noexcept nogil

    @cython.locals(
        length=size, slot=size, node=size, source=size, target=size, position=size, a=size, b=size
    )
    cdef void _keep_level(self) noexcept nogil

    cdef inline void _sift_up(self, size at, wide entry) noexcept nogil

    @cython.locals(at=size, below=size)
    cdef inline void _replace_top(self, wide entry) noexcept nogil
