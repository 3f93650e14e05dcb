// The process that `sdfg run` calls a kernel in:  runner FILE BYTES REPEAT [OFFSET LENGTH]...
//
// FILE, or with `-` standard input, holds all arguments, each at its OFFSET. It receives the results, and behind them
// the seconds of each call. Every rank of MPI reads it, and the first writes it.
// Only C's headers are used, since they compile in no time.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#include <sys/prctl.h>
#endif

void* sdfg_runner_init(void** arguments);
void sdfg_runner_call(void* handle, void** arguments);
int sdfg_runner_exit(void* handle);
// Points `arguments` at copies on a GPU where the graph wants those, and fills them, or fetches them.
void sdfg_runner_move(bool is_inward, void** host, const size_t* bytes, void** arguments);
// Waits for all ranks, and tells whether this is the first.
bool sdfg_runner_meet();

#ifdef SDFG_SANITIZE
extern "C" const char* __asan_default_options() { return "detect_leaks=0:print_legend=0"; }
extern "C" void __asan_poison_memory_region(void const volatile*, size_t);
extern "C" void __asan_unpoison_memory_region(void const volatile*, size_t);
static void forbid(void* memory, size_t bytes) { __asan_poison_memory_region(memory, bytes); }
static void allow(void* memory, size_t bytes) { __asan_unpoison_memory_region(memory, bytes); }
#else
static void forbid(void*, size_t) {}
static void allow(void*, size_t) {}
#endif

static size_t number(const char* word) { return strtoull(word, nullptr, 10); }

static void require(bool done, const char* what) {
    if (!done) {
        perror(what);
        exit(1);
    }
}

static void load(FILE* file, void* memory, size_t bytes) {
    allow(memory, bytes);
    rewind(file);
    require(fread(memory, 1, bytes, file) == bytes, "reading the arguments");
}

// It lasts as long as the process.
static char* allocate(size_t bytes) {
    const size_t huge_page = size_t{2} << 20;
    bytes = (bytes / huge_page + 1) * huge_page;
    char* memory = static_cast<char*>(malloc(bytes + huge_page));
    require(memory != nullptr, "memory for the arguments");
    memory += -reinterpret_cast<size_t>(memory) % huge_page;
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);  // As NumPy does for its large arrays.
#endif
    return memory;
}

static FILE* open_arguments(const char* name) {
#ifdef _WIN32
    const char* const nothing = "NUL";
#else
    const char* const nothing = "/dev/null";
#endif
    FILE* file = strcmp(name, "-") ? fopen(name, "r+b") : fdopen(dup(STDIN_FILENO), "r+b");
    // A tasklet that reads standard input must not find the arguments there.
    require(file && freopen(nothing, "r", stdin), "opening the arguments");
    return file;
}

static double seconds_since(const timespec& start) {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec - start.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec - start.tv_nsec);
}

int main(int count, char** words) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // A kernel that never ends must not outlive `sdfg`.
#endif
    FILE* file = open_arguments(words[1]);
    const size_t bytes = number(words[2]), repeat = number(words[3]);
    char* memory = allocate(bytes);
    void** arguments = static_cast<void**>(calloc(count, sizeof(void*)));
    double* seconds = static_cast<double*>(calloc(repeat, sizeof(double)));
    void** host = static_cast<void**>(calloc(count, sizeof(void*)));
    size_t* sizes = static_cast<size_t*>(calloc(count, sizeof(size_t)));
    require(arguments && seconds && host && sizes, "memory for the times");
    for (int word = 4; word < count; word += 2) {
        arguments[word / 2 - 2] = host[word / 2 - 2] = memory + number(words[word]);
        sizes[word / 2 - 2] = number(words[word + 1]);
    }

    load(file, memory, bytes);
    void* handle = sdfg_runner_init(arguments);
    if (!handle) {
        fputs("the kernel failed to initialize\n", stderr);
        return 1;
    }
    for (size_t call = 0; call < repeat; ++call) {
        if (call > 0) load(file, memory, bytes);
        forbid(memory, bytes);
        for (int word = 4; word < count; word += 2) allow(memory + number(words[word]), number(words[word + 1]));
        sdfg_runner_move(true, host, sizes, arguments);
        sdfg_runner_meet();
        timespec start;
        clock_gettime(CLOCK_MONOTONIC, &start);
        sdfg_runner_call(handle, arguments);
        seconds[call] = seconds_since(start);
    }
    sdfg_runner_move(false, host, sizes, arguments);
    if (int status = sdfg_runner_exit(handle)) {
        fprintf(stderr, "the kernel reported the error %d on exit\n", status);
        return 1;
    }

    if (!sdfg_runner_meet()) return 0;
    allow(memory, bytes);
    rewind(file);
    require(fwrite(memory, 1, bytes, file) == bytes && fwrite(seconds, sizeof(double), repeat, file) == repeat &&
                fclose(file) == 0,
            "writing the results");
    free(seconds);
    free(arguments);
    free(host);
    free(sizes);
    return 0;
}
