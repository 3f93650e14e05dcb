#include <stdio.h>

#include "stored.h"

static double x[] = {1, 2, 3}, total[1];

static void show(void) { printf("%g %g %g: %g\n", x[0], x[1], x[2], total[0]); }

int main(void) {
    void* state = __dace_init_stored(3);
    __program_stored(state, total, x, 3, 2.0);
    show();
    stored_run(state, x, 3.0, total, 3);
    show();

    sdfg_handle handle;
    const int64_t three[] = {3}, one[] = {1};
    double factor = 4;
    const sdfg_argument arguments[4] = {{x, three, NULL, SDFG_FLOAT64, 1, 0},
                                        {&factor, NULL, NULL, SDFG_FLOAT64, 0, 0},
                                        {total, one, NULL, SDFG_FLOAT64, 1, 0}};
    if (stored_describe()->version != SDFG_LAUNCH_VERSION || stored_describe()->kernels[0].parameter_count != 4) return 1;
    if (stored_open(&handle) || stored_launch(&handle, arguments, 3, NULL) != SDFG_WRONG_COUNT) return 2;
    if (stored_launch(&handle, arguments, 4, NULL)) return 3;
    show();
    return stored_close(&handle) || __dace_exit_stored(state);
}
