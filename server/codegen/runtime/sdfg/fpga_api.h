// OpenCL, or its emulation unless SDFG_HARDWARE is defined, and the image that is loaded through it.
#pragma once

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "failure.h"

#ifdef SDFG_HARDWARE
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#ifdef SDFG_XILINX
#include <CL/cl_ext_xilinx.h>
#endif
#define SDFG_IMAGE(name, platform, file, emulation) static const sdfg::fpga::Image name{platform, file}
#else
#include "host_opencl.h"
#define SDFG_IMAGE(name, platform, file, load) \
    void load(sdfg::emulation::Board&);        \
    static const sdfg::fpga::Image name{load}
#endif

#define SDFG_FROM_CALLER const char *file = __builtin_FILE(), int line = __builtin_LINE()

namespace sdfg::fpga {

inline void check(cl_int status, const char* action, SDFG_FROM_CALLER) {
    if (status != CL_SUCCESS) fail((std::string("OpenCL cannot ") + action + ": error " + std::to_string(status)).c_str(), file, line);
}

#ifdef SDFG_HARDWARE
struct Image {
    // How the name of the vendor's platform starts.
    const char* platform;
    const char* default_path;

    cl_device_id device() const {
        cl_platform_id platforms[16];
        cl_uint count = 0;
        if (clGetPlatformIDs(16, platforms, &count) != CL_SUCCESS) count = 0;
        for (cl_uint at = 0; at < count && at < 16; ++at) {
            char name[256] = "";
            cl_device_id found;
            clGetPlatformInfo(platforms[at], CL_PLATFORM_NAME, sizeof name - 1, name, nullptr);
            const bool is_ours = std::string(name).rfind(platform, 0) == 0;
            if (is_ours && clGetDeviceIDs(platforms[at], CL_DEVICE_TYPE_ACCELERATOR, 1, &found, nullptr) == CL_SUCCESS) return found;
        }
        std::fprintf(stderr, "found no FPGA of the OpenCL platform \"%s\"; a build without SDFG_HARDWARE needs none\n", platform);
        std::exit(1);
    }

    std::string bytes() const {
        const char* const chosen = std::getenv("SDFG_FPGA_IMAGE");
        std::ifstream stream(chosen ? chosen : default_path, std::ios::binary);
        if (stream) return {std::istreambuf_iterator<char>(stream), {}};
        std::fprintf(stderr, "cannot read the FPGA's image %s; SDFG_FPGA_IMAGE names another\n", chosen ? chosen : default_path);
        std::exit(1);
    }
};
#else
struct Image {
    void (*load)(emulation::Board&);

    cl_device_id device() const { return nullptr; }
    std::string bytes() const { return {reinterpret_cast<const char*>(&load), sizeof load}; }
};
#endif

}  // namespace sdfg::fpga
