#pragma once

// The headers' own default, stated so that they compile quietly. cldet calls only OpenCL 1.2.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
