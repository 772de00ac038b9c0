#pragma once

/// Marks what a shared build exports.
#if defined(_WIN32) && defined(cldet_EXPORTS)
#define CLDET_API __declspec(dllexport)
#elif defined(_WIN32)
#define CLDET_API
#else
#define CLDET_API __attribute__((visibility("default")))
#endif
