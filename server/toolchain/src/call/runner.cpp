// The process that `sdfg run` calls a kernel in:  runner BYTES REPEAT OFFSET... <> FILE
//
// FILE holds all arguments, each at its OFFSET. It receives the results, and behind them the seconds of each call.
// Only C's headers are used, since they compile in no time.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

void* sdfg_runner_init(void** arguments);
void sdfg_runner_call(void* handle, void** arguments);
int sdfg_runner_exit(void* handle);

static void require(bool done, const char* what) {
    if (!done) {
        perror(what);
        exit(1);
    }
}

static void load(FILE* file, void* memory, size_t bytes) {
    rewind(file);
    require(fread(memory, 1, bytes, file) == bytes, "reading the arguments");
}

static char* allocate(size_t bytes) {
    const size_t huge_page = size_t{2} << 20;
    bytes = (bytes / huge_page + 1) * huge_page;
    void* memory = aligned_alloc(huge_page, bytes);
    require(memory != nullptr, "memory for the arguments");
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);  // As NumPy does for its large arrays.
#endif
    return static_cast<char*>(memory);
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
    // A tasklet that reads standard input must not find the arguments there.
    FILE* file = fdopen(dup(STDIN_FILENO), "r+b");
    require(file && freopen("/dev/null", "r", stdin), "opening the arguments");

    const size_t bytes = strtoull(words[1], nullptr, 10), repeat = strtoull(words[2], nullptr, 10);
    char* memory = allocate(bytes);
    void** arguments = static_cast<void**>(calloc(count, sizeof(void*)));
    double* seconds = static_cast<double*>(calloc(repeat, sizeof(double)));
    require(arguments && seconds, "memory for the times");
    for (int word = 3; word < count; ++word) arguments[word - 3] = memory + strtoull(words[word], nullptr, 10);

    load(file, memory, bytes);
    void* handle = sdfg_runner_init(arguments);
    if (!handle) {
        fputs("the kernel failed to initialize\n", stderr);
        return 1;
    }
    for (size_t call = 0; call < repeat; ++call) {
        if (call > 0) load(file, memory, bytes);
        timespec start;
        clock_gettime(CLOCK_MONOTONIC, &start);
        sdfg_runner_call(handle, arguments);
        seconds[call] = seconds_since(start);
    }
    if (int status = sdfg_runner_exit(handle)) {
        fprintf(stderr, "the kernel reported the error %d on exit\n", status);
        return 1;
    }

    rewind(file);
    require(fwrite(memory, 1, bytes, file) == bytes && fwrite(seconds, sizeof(double), repeat, file) == repeat &&
                fclose(file) == 0,
            "writing the results");
    free(seconds);
    free(arguments);
    free(memory);
    return 0;
}
