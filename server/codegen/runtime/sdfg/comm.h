// MPI's calls by the types of their buffers. A function that is given a request only starts its operation.
#pragma once

#include <algorithm>
#include <climits>
#include <complex>
#include <initializer_list>
#include <type_traits>
#include <vector>

// MPI's own C++ interface would need another library.
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include "failure.h"

namespace sdfg::mpi {

// A program that has started MPI itself also ends it itself.
inline void start() {
    int is_started = 0, threading = 0;
    MPI_Initialized(&is_started);
    if (is_started) return;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    std::atexit([] {
        int is_ended = 0;
        MPI_Finalized(&is_ended);
        if (!is_ended) MPI_Finalize();
    });
}

inline int narrowed(int64_t count) {
    if (count > INT_MAX) fail("a message has more elements than MPI can count");
    return count < 0 ? 0 : int(count);
}

template <class T>
MPI_Datatype type_of(const T*) {
    if constexpr (std::is_same_v<T, bool>) return MPI_C_BOOL;
    if constexpr (std::is_same_v<T, int8_t>) return MPI_INT8_T;
    if constexpr (std::is_same_v<T, int16_t>) return MPI_INT16_T;
    if constexpr (std::is_same_v<T, int32_t>) return MPI_INT32_T;
    if constexpr (std::is_same_v<T, int64_t>) return MPI_INT64_T;
    if constexpr (std::is_same_v<T, uint8_t>) return MPI_UINT8_T;
    if constexpr (std::is_same_v<T, uint16_t>) return MPI_UINT16_T;
    if constexpr (std::is_same_v<T, uint32_t>) return MPI_UINT32_T;
    if constexpr (std::is_same_v<T, uint64_t>) return MPI_UINT64_T;
    if constexpr (std::is_same_v<T, float>) return MPI_FLOAT;
    if constexpr (std::is_same_v<T, double>) return MPI_DOUBLE;
    if constexpr (std::is_same_v<T, std::complex<float>>) return MPI_C_FLOAT_COMPLEX;
    if constexpr (std::is_same_v<T, std::complex<double>>) return MPI_C_DOUBLE_COMPLEX;
    static const MPI_Datatype bytes = [] {
        MPI_Datatype type;
        MPI_Type_contiguous(sizeof(T), MPI_BYTE, &type);
        MPI_Type_commit(&type);
        return type;
    }();
    return bytes;
}

// Graphs hold communicators as integers.
inline MPI_Comm communicator(int64_t handle) { return (MPI_Comm)handle; }
inline MPI_Comm from_fortran(int64_t handle) { return MPI_Comm_f2c(MPI_Fint(handle)); }
inline int64_t handle_from_fortran(int64_t handle) { return (int64_t)from_fortran(handle); }

inline int64_t rank(MPI_Comm group) {
    int answer = 0;
    MPI_Comm_rank(group, &answer);
    return answer;
}

inline int64_t size(MPI_Comm group) {
    int answer = 1;
    MPI_Comm_size(group, &answer);
    return answer;
}

inline int64_t split(int64_t color, int64_t key, MPI_Comm group) {
    MPI_Comm part;
    MPI_Comm_split(group, int(color), int(key), &part);
    return (int64_t)part;
}

inline void free(MPI_Comm group) { MPI_Comm_free(&group); }
inline void barrier(MPI_Comm group) { MPI_Barrier(group); }
inline void abort(int64_t code, MPI_Comm group) { MPI_Abort(group, int(code)); }
inline void wait(MPI_Request* request) { MPI_Wait(request, MPI_STATUS_IGNORE); }

inline void wait(MPI_Request* request, int32_t* source, int32_t* tag) {
    MPI_Status status;
    MPI_Wait(request, &status);
    *source = status.MPI_SOURCE;
    *tag = status.MPI_TAG;
}

struct Axis {
    int64_t extent, stride;
};

// A box of elements as MPI describes it. An operation that has started outlives the description.
struct Box {
    MPI_Datatype type;
    int count = 1;
    bool is_derived = false;

    template <class T>
    Box(const T* first, std::initializer_list<Axis> axes) : type(type_of(first)) {
        for (auto axis = axes.end(); axis-- != axes.begin();) {
            if (!is_derived && axis->stride == count) {
                count = narrowed(count * axis->extent);
                continue;
            }
            MPI_Datatype outer;
            MPI_Type_create_hvector(narrowed(axis->extent), count, axis->stride * int64_t(sizeof(T)), type, &outer);
            if (is_derived) MPI_Type_free(&type);
            type = outer, count = 1, is_derived = true;
        }
        if (is_derived) MPI_Type_commit(&type);
    }
    Box(const Box&) = delete;
    Box& operator=(const Box&) = delete;
    ~Box() {
        if (is_derived) MPI_Type_free(&type);
    }
};

#define SDFG_CALL_OR_START(call, start, ...) (request ? start(__VA_ARGS__, request) : call(__VA_ARGS__))

template <class T>
void send(const T* first, std::initializer_list<Axis> axes, int64_t to, int64_t tag, MPI_Comm group,
          MPI_Request* request = nullptr) {
    const Box box(first, axes);
    SDFG_CALL_OR_START(MPI_Send, MPI_Isend, first, box.count, box.type, int(to), int(tag), group);
}

template <class T>
void receive(T* first, std::initializer_list<Axis> axes, int64_t from, int64_t tag, MPI_Comm group,
             MPI_Request* request = nullptr) {
    const Box box(first, axes);
    if (request) MPI_Irecv(first, box.count, box.type, int(from), int(tag), group, request);
    if (!request) MPI_Recv(first, box.count, box.type, int(from), int(tag), group, MPI_STATUS_IGNORE);
}

inline void require_room(int64_t needed, int64_t room, const char* file, int line) {
    if (needed > room) fail("a buffer of this collective is too small for this number of ranks", file, line);
}

// The collectives take each buffer with its number of elements, and end with these parameters.
#define SDFG_GROUP \
    MPI_Comm group, MPI_Request *request = nullptr, const char *file = __builtin_FILE(), int line = __builtin_LINE()

// A sum that is then divided by the number of ranks.
constexpr struct Average {} average;

template <class T>
void broadcast(const T* in, int64_t given, T* out, int64_t count, int64_t root, SDFG_GROUP) {
    require_room(count, given, file, line);
    if (in != out && rank(group) == root) std::copy(in, in + count, out);
    SDFG_CALL_OR_START(MPI_Bcast, MPI_Ibcast, out, narrowed(count), type_of(out), int(root), group);
}

template <class T>
void reduce(const T* in, int64_t given, T* out, int64_t count, MPI_Op op, int64_t root, SDFG_GROUP) {
    require_room(count, given, file, line);
    const bool is_root = rank(group) == root;
    SDFG_CALL_OR_START(MPI_Reduce, MPI_Ireduce, in == out && is_root ? MPI_IN_PLACE : in, is_root ? out : nullptr,
                       narrowed(count), type_of(out), op, int(root), group);
}

template <class T>
void allreduce(const T* in, int64_t given, T* out, int64_t count, MPI_Op op, SDFG_GROUP) {
    require_room(count, given, file, line);
    SDFG_CALL_OR_START(MPI_Allreduce, MPI_Iallreduce, in == out ? MPI_IN_PLACE : in, out, narrowed(count),
                       type_of(out), op, group);
}

template <class T>
void reduce_scatter(const T* in, int64_t given, T* out, int64_t count, MPI_Op op, SDFG_GROUP) {
    require_room(count * size(group), given, file, line);
    SDFG_CALL_OR_START(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, narrowed(count), type_of(out), op,
                       group);
}

template <class T>
void divide(T* sums, int64_t count, int64_t ranks) {
    for (int64_t at = 0; at < count; ++at) sums[at] = T(sums[at] / T(ranks));
}

template <class T>
void reduce(const T* in, int64_t given, T* out, int64_t count, Average, int64_t root, SDFG_GROUP) {
    reduce(in, given, out, count, MPI_SUM, root, group, request, file, line);
    if (rank(group) == root) divide(out, count, size(group));
}

template <class T>
void allreduce(const T* in, int64_t given, T* out, int64_t count, Average, SDFG_GROUP) {
    allreduce(in, given, out, count, MPI_SUM, group, request, file, line);
    divide(out, count, size(group));
}

template <class T>
void reduce_scatter(const T* in, int64_t given, T* out, int64_t count, Average, SDFG_GROUP) {
    reduce_scatter(in, given, out, count, MPI_SUM, group, request, file, line);
    divide(out, count, size(group));
}

// Each rank has an equal share of the larger buffer.
template <class T>
void gather(const T* in, int64_t count, T* out, int64_t room, int64_t root, SDFG_GROUP) {
    if (rank(group) == root) require_room(count * size(group), room, file, line);
    SDFG_CALL_OR_START(MPI_Gather, MPI_Igather, in, narrowed(count), type_of(in), out, narrowed(room / size(group)),
                       type_of(out), int(root), group);
}

template <class T>
void allgather(const T* in, int64_t count, T* out, int64_t room, SDFG_GROUP) {
    require_room(count * size(group), room, file, line);
    SDFG_CALL_OR_START(MPI_Allgather, MPI_Iallgather, in, narrowed(count), type_of(in), out,
                       narrowed(room / size(group)), type_of(out), group);
}

template <class T>
void scatter(const T* in, int64_t given, T* out, int64_t room, int64_t root, SDFG_GROUP) {
    if (rank(group) == root) require_room(given / size(group), room, file, line);
    SDFG_CALL_OR_START(MPI_Scatter, MPI_Iscatter, in, narrowed(given / size(group)), type_of(in), out, narrowed(room),
                       type_of(out), int(root), group);
}

template <class T>
void alltoall(const T* in, int64_t given, T* out, int64_t room, SDFG_GROUP) {
    const int share = narrowed(given / size(group));
    require_room(share * size(group), room, file, line);
    SDFG_CALL_OR_START(MPI_Alltoall, MPI_Ialltoall, in, share, type_of(in), out, share, type_of(out), group);
}

// How many elements each rank has in a buffer, and from where. Without starts, the shares lie side by side.
struct Shares {
    std::vector<int> counts, starts;

    Shares(std::initializer_list<int64_t> sizes, std::initializer_list<int64_t> given_starts, int64_t room,
           MPI_Comm group, const char* file, int line) {
        if (int64_t(sizes.size()) != size(group) || (given_starts.size() && given_starts.size() != sizes.size())) {
            fail("this collective does not have one count for each rank", file, line);
        }
        int64_t next = 0;
        for (const int64_t count : sizes) {
            if (given_starts.size()) next = given_starts.begin()[counts.size()];
            counts.push_back(narrowed(count));
            starts.push_back(narrowed(next));
            require_room(next += count, room, file, line);
        }
    }
};

template <class T>
void gatherv(const T* in, int64_t count, T* out, int64_t room, std::initializer_list<int64_t> sizes,
             std::initializer_list<int64_t> starts, int64_t root, MPI_Comm group, const char* file = __builtin_FILE(),
             int line = __builtin_LINE()) {
    const Shares shares(sizes, starts, rank(group) == root ? room : INT64_MAX, group, file, line);
    MPI_Gatherv(in, narrowed(count), type_of(in), out, shares.counts.data(), shares.starts.data(), type_of(out),
                int(root), group);
}

// It ends before it returns even with a request, as MPI would go on reading its counts.
template <class T>
void alltoallv(const T* in, int64_t given, T* out, int64_t room, std::initializer_list<int64_t> sent_sizes,
               std::initializer_list<int64_t> received_sizes, SDFG_GROUP) {
    const Shares sent(sent_sizes, {}, given, group, file, line), received(received_sizes, {}, room, group, file, line);
    MPI_Alltoallv(in, sent.counts.data(), sent.starts.data(), type_of(in), out, received.counts.data(),
                  received.starts.data(), type_of(out), group);
    if (request) *request = MPI_REQUEST_NULL;
}

// The first rank of the grid has the whole array, in which each block has the type `shape`.
template <class T>
void scatter_blocks(const T* whole, const int* counts, const int* starts, MPI_Datatype shape, T* block, int64_t count,
                    MPI_Comm grid) {
    MPI_Scatterv(whole, counts, starts, shape, block, narrowed(count), type_of(block), 0, grid);
}

template <class T>
void gather_blocks(T* whole, const int* counts, const int* starts, MPI_Datatype shape, const T* block, int64_t count,
                   MPI_Comm grid) {
    MPI_Gatherv(block, narrowed(count), type_of(block), whole, counts, starts, shape, 0, grid);
}

#undef SDFG_GROUP
#undef SDFG_CALL_OR_START

}  // namespace sdfg::mpi
