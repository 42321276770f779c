cimport cython


@cython.final
cdef class SplayTree:
    cdef int[::1] row, spare, child, slot, flipped, size, start, stack
    cdef int length, last_node

    @cython.locals(leaf=int, start=int, limit=int, index=int)
    cdef void fold(self, int first, int count, int[::1] fork_of) noexcept nogil

    @cython.locals(ahead=int)
    cdef int take(self, int fork) noexcept nogil

    cdef int drop(self, int fork) noexcept nogil

    cdef bint is_full(self) noexcept nogil

    @cython.locals(before=int, after=int, mirrored=int)
    cdef void reverse(self, int a, int b) noexcept nogil

    @cython.locals(written=int, depth=int, node=int, mirrored=int, side=int, below=int)
    cdef void unfold(self) noexcept nogil

    cdef void _begin(self) noexcept nogil

    cdef inline void _set_leaf(self, int leaf, int start, int size) noexcept nogil

    @cython.locals(below=int)
    cdef inline int _weight(self, int fork) noexcept nogil

    cdef inline void _hang(self, int node, int slot) noexcept nogil

    @cython.locals(start=Py_ssize_t, size=Py_ssize_t, offset=Py_ssize_t)
    cdef void _copy_stretch(self, int leaf, Py_ssize_t target) noexcept nogil

    @cython.locals(span=int, fork=int, reach=int)
    cdef void _balance(self) noexcept nogil

    @cython.locals(
        node=int, mirrored=int, left=int, weight=int, right=int, size=int, kept=int, fork=int
    )
    cdef int _cut(self, int ahead) noexcept nogil

    @cython.locals(parent=int, zigzag=int)
    cdef void _splay(self, int fork, int top) noexcept nogil

    @cython.locals(slot=int, parent=int, flipped=int, inner_slot=int, inner=int, whole=int)
    cdef inline void _rotate(self, int fork) noexcept nogil
