#pragma once

// The headers' own default, stated so that they compile quietly. cldet calls only OpenCL 1.2.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#if defined(__APPLE__) && !__has_include(<CL/cl.h>)
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
