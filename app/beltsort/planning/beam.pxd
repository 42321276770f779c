cimport cython

ctypedef long long wide
ctypedef Py_ssize_t size


@cython.final
cdef class Beam:
    cdef size count, first, last, reach, width, levels, level, kept_count, heap_size
    cdef size end_level, end_slot, end_a, end_b
    cdef bint joins_first
    cdef wide pull, growth, lean, pin_score, move_price, travel_price, span_price, end_cost, worst
    cdef int rebate
    cdef int[::1] pair_scores, gap_scores, middles, pinned
    cdef int[::1] belts, longest, least, firsts, lasts, parents, kept, seam_after, positions
    cdef long long[::1] disorders, seams, costs, hashes, heap, seen_hashes, seen_costs, keys
    cdef long long[::1] sums, moments, turns

    @cython.locals(
        disorder="int[::1]", by_excess="int[::1]", by_distance="int[::1]",
        line=size, high=size, low=size, excess=size, distance=size, gap=int,
    )
    cdef _score_pairs(self, const int[::1] earliest, const int[::1] latest, weights)

    @cython.locals(count=size, position=size, later=size, index=size, rank=size, dice=wide)
    cdef void _begin(self, const int[::1] ranks) noexcept

    @cython.locals(
        lowest=wide, halfway=wide, left=wide, stalled=int, index=size, slot=size, best=size
    )
    cpdef search(self, size useful_reach)

    @cython.locals(ends="int[::1]", node=size)
    cdef _moves_to(self, size level, size slot)

    cdef inline size _row(self, size level, size slot) noexcept nogil

    @cython.locals(index=size)
    cdef bint _any_within(self, size reach) noexcept nogil

    cdef inline size _start(self, size row) noexcept nogil

    @cython.locals(index=size)
    cdef void _pull_harder(self, wide percent) noexcept nogil

    @cython.locals(position=size)
    cdef inline void _forget(self, size start, size first, size last) noexcept nogil

    @cython.locals(line=size, one=size, other=size, score=int)
    cdef inline int _seam(
        self, size left, size left_step, size right, size right_step
    ) noexcept nogil

    cdef inline void _note_seam(self, size start, size position) noexcept nogil

    @cython.locals(left=int, right=int)
    cdef inline int _seams_change(self, size start, size a, size b) noexcept nogil

    @cython.locals(change=wide, index=size, rank=size, at=size)
    cdef inline wide _pins_change(self, size a, size b) noexcept nogil

    @cython.locals(
        row=size, start=size, position=size, summed=size, line=size, a=size, b=size, stop=size,
        base=wide, room=wide, turned=wide, seams=wide, least=wide, change=wide,
        lean=wide, total=wide, gain=wide, middle=wide, node=size, gripper=size, travel=size,
    )
    cdef void _try_moves(self, size slot) noexcept nogil

    @cython.locals(
        row=size, count=size, start=size, position=size, rank=size, low=size, high=size,
        a=size, b=size, found=bint, base=wide, turned=wide, seams=wide,
    )
    cdef bint _try_joins(self, size slot) noexcept nogil

    cdef inline bint _is_joined(self, size at) noexcept nogil

    cdef inline wide _base(self, size row) noexcept nogil

    @cython.locals(node=size, travel=size, opening=size)
    cdef inline wide _extra_price(self, size slot, size a, size b) noexcept nogil

    @cython.locals(
        row=size, start=size, seen=size, slot=size, node=size, longest=size,
        cost=wide, disorder=wide, score=wide, outer=wide, inner=wide, hashed=wide,
    )
    cdef void _offer(self, size parent, size a, size b, wide seams, wide turned) noexcept nogil

    @cython.locals(slot=size, node=size, source=size, target=size, position=size, a=size, b=size)
    cdef void _keep_level(self) noexcept nogil

    cdef inline void _sift_up(self, size at, wide entry) noexcept nogil

    @cython.locals(at=size, below=size)
    cdef inline void _replace_top(self, wide entry) noexcept nogil


cdef inline size _distance(size one, size other) noexcept nogil
