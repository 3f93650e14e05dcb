#include <stdio.h>

#include "generic.h"
#include "axpy.h"

int main(void) {
    sdfg_handle handle = {0}, other;
    sdfg_error error;
    const int64_t matrix[] = {2, 3}, rows[] = {2}, wrong[] = {3};
    float x[] = {1, 2, 3, 4, 6, 8}, y[6], scale = 2;
    double wide_x[] = {1, 2, 3, 4, 6, 8}, wide_y[6], wide_scale = 3, sums[3];
    sdfg_argument narrow[6] = {{&scale, NULL, NULL, SDFG_FLOAT32, 0, 0}, {x, matrix, NULL, SDFG_FLOAT32, 2, 0},
                               {y, matrix, NULL, SDFG_FLOAT32, 2, 0}, {sums, rows, NULL, SDFG_FLOAT64, 1, 0}};
    sdfg_argument wide[6] = {{&wide_scale, NULL, NULL, SDFG_FLOAT64, 0, 0}, {wide_x, matrix, NULL, SDFG_FLOAT64, 2, 0},
                             {wide_y, matrix, NULL, SDFG_FLOAT64, 2, 0}, {sums, rows, NULL, SDFG_FLOAT64, 1, 0}};
    if (generic_launch(&handle, narrow, 6, &error) != SDFG_NOT_INITIALISED) return 1;
    if (generic_open(&handle) || generic_launch(&handle, narrow, 6, &error)) return 2;
    printf("%.0f %.0f %.0f\n", y[3], sums[0], sums[1]);
    if (generic_launch(&handle, wide, 6, &error)) return 3;
    printf("%.0f %.0f %.0f\n", wide_y[3], sums[0], sums[1]);
    wide[3].shape = wrong;
    if (generic_launch(&handle, wide, 6, &error) != SDFG_WRONG_SHAPE) return 4;
    puts(error.message);

    // A second folder, in the same program.
    if (axpy_open(&other) || axpy_launch(&handle, wide, 6, NULL) != SDFG_NOT_INITIALISED) return 5;
    const sdfg_kernel* const kernel = &generic_describe()->kernels[1];
    const sdfg_parameter* const output = &kernel->parameters[2];
    printf("%s: %s %d [%s] %d\n", kernel->instance, output->name, output->dtype, kernel->sizes[output->layout[1]],
           (output->flags & SDFG_WRITTEN) != 0);
    return generic_close(&handle) || axpy_close(&other) || generic_close(&handle) != SDFG_NOT_INITIALISED;
}
