// The handle that DaCe's expansions for cuSOLVER keep in the state.
#pragma once

#include "dace_cublas.h"

#ifdef SDFG_EMULATED
#include "host_cusolver.h"
#else
#include <cusolverDn.h>
#endif

namespace dace::lapack {

inline void CheckCusolverDnError(cusolverStatus_t status, SDFG_CALLER) { sdfg::gpu::check_library(status, "cuSOLVER", file, line); }

class CusolverDnHandle {
public:
    CusolverDnHandle() { CheckCusolverDnError(cusolverDnCreate(&handle)); }
    CusolverDnHandle(const CusolverDnHandle&) = delete;
    CusolverDnHandle& operator=(const CusolverDnHandle&) = delete;
    ~CusolverDnHandle() { CheckCusolverDnError(cusolverDnDestroy(handle)); }

    cusolverDnHandle_t& Get(int = 0) { return handle; }

private:
    cusolverDnHandle_t handle;
};

}  // namespace dace::lapack
