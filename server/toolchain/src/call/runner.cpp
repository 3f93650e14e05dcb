// The process that `sdfg run` calls a kernel in:  runner MEMORY SECONDS REPEAT OFFSET...
//
// MEMORY holds all arguments, each at its OFFSET, and receives the results. SECONDS receives a double for each call.
// Only C's headers are used, since they compile in no time.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

void* sdfg_runner_init(void** arguments);
void sdfg_runner_call(void* handle, void** arguments);
int sdfg_runner_exit(void* handle);

static void require(bool done, const char* what) {
    if (!done) {
        perror(what);
        exit(1);
    }
}

static void load(const char* path, void* memory, size_t bytes) {
    FILE* file = fopen(path, "rb");
    require(file && fread(memory, 1, bytes, file) == bytes && fclose(file) == 0, path);
}

static void save(const char* path, const void* memory, size_t bytes) {
    FILE* file = fopen(path, "wb");
    require(file && fwrite(memory, 1, bytes, file) == bytes && fclose(file) == 0, path);
}

static char* allocate(size_t bytes) {
    const size_t huge_page = size_t{2} << 20;
    bytes = (bytes / huge_page + 1) * huge_page;
    void* memory = aligned_alloc(huge_page, bytes);
    require(memory != nullptr, "memory for the arguments");
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);  // As NumPy does for its arrays.
#endif
    return static_cast<char*>(memory);
}

int main(int count, char** words) {
    const char *memory_file = words[1], *seconds_file = words[2];
    const size_t repeat = strtoull(words[3], nullptr, 10);
    struct stat file;
    require(stat(memory_file, &file) == 0, memory_file);
    const size_t bytes = static_cast<size_t>(file.st_size);

    char* memory = allocate(bytes);
    void** arguments = static_cast<void**>(calloc(count, sizeof(void*)));
    double* seconds = static_cast<double*>(calloc(repeat, sizeof(double)));
    require(arguments && seconds, "memory for the times");
    for (int word = 4; word < count; ++word) arguments[word - 4] = memory + strtoull(words[word], nullptr, 10);

    load(memory_file, memory, bytes);
    void* handle = sdfg_runner_init(arguments);
    if (!handle) {
        fputs("the kernel failed to initialize\n", stderr);
        return 1;
    }
    for (size_t call = 0; call < repeat; ++call) {
        if (call > 0) load(memory_file, memory, bytes);
        timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        sdfg_runner_call(handle, arguments);
        clock_gettime(CLOCK_MONOTONIC, &end);
        seconds[call] = static_cast<double>(end.tv_sec - start.tv_sec) + 1e-9 * static_cast<double>(end.tv_nsec - start.tv_nsec);
    }
    if (int status = sdfg_runner_exit(handle)) {
        fprintf(stderr, "the kernel reported the error %d on exit\n", status);
        return 1;
    }
    save(memory_file, memory, bytes);
    save(seconds_file, seconds, repeat * sizeof(double));
    return 0;
}
