// Includes Eigen and names the instruction set that this translation unit is compiled for.
#pragma once

#if __cplusplus < 202302L
#error "neurite needs C++23: compile with -std=c++23"
#endif

// Even through -isystem, GCC reports the deliberately undefined registers of AVX-512 intrinsics, and
// whole-packet loads from short vectors that never execute.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
#include <Eigen/Cholesky>
#include <Eigen/Core>
#pragma GCC diagnostic pop

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "neurite needs Eigen 3.4 or later"
#endif

#if defined(EIGEN_VECTORIZE_AVX512)
#define NEURITE_ABI avx512
#define NEURITE_SIMD_NAME "AVX512"
#elif defined(EIGEN_VECTORIZE_AVX2)
#define NEURITE_ABI avx2
#define NEURITE_SIMD_NAME "AVX2"
#elif defined(EIGEN_VECTORIZE_AVX)
#define NEURITE_ABI avx
#define NEURITE_SIMD_NAME "AVX"
#elif defined(EIGEN_VECTORIZE_SSE2)
#define NEURITE_ABI sse2
#define NEURITE_SIMD_NAME "SSE2"
#elif defined(EIGEN_VECTORIZE_NEON)
#define NEURITE_ABI neon
#define NEURITE_SIMD_NAME "NEON"
#else
#define NEURITE_ABI generic
#define NEURITE_SIMD_NAME "generic"
#endif

#define NEURITE_INLINE inline __attribute__((always_inline))
#define NEURITE_INLINE_LAMBDA __attribute__((always_inline))
#define NEURITE_UNROLL _Pragma("GCC unroll 32")

// Prevents inlining and cloning, so that a function is compiled once, which reduces compile time.
#ifdef __clang__
#define NEURITE_OUTLINE __attribute__((noinline))
#else
#define NEURITE_OUTLINE __attribute__((noinline, noclone))
#endif

// Declares the lowest-ranked overload of a learner's `fit`, so that a wrong argument type gives one short error
// with `requirement`, in place of a list of every candidate. A deleted function's reason is an extension before
// C++26.
// clang-format off
#define NEURITE_REJECT_INVALID_FIT(requirement)                                           \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"") \
  void fit(...) const = delete(requirement);                                              \
  _Pragma("GCC diagnostic pop") static_assert(true)
// clang-format on

// Marks a function that is not a template and is defined in a *_impl.hpp header. Under NEURITE_COMPILED each of
// those headers is one translation unit of the static library; otherwise the header with the declarations includes
// it.
#ifdef NEURITE_COMPILED
#define NEURITE_API
#else
#define NEURITE_API inline
#endif

namespace neurite {

// The namespace keeps the linker from mixing code compiled for different instruction sets. The tag extends that
// to users' functions that only return one of our types.
inline namespace NEURITE_ABI __attribute__((abi_tag(NEURITE_SIMD_NAME))) {}
}  // namespace neurite

// Eigen's templates are outside that namespace. Their allocation alignment and block sizes follow the SIMD flags,
// and the linker merges instances from different flags, which corrupts memory. So each configuration has its own
// inline function that defines one common symbol: the linker keeps one copy of each function, and reports a second
// configuration as a multiple definition. The symbol includes the name of Eigen's namespace, so files that rename
// it with -DEigen=NAME can share a program with the others.
#ifdef __ELF__
#define NEURITE_STRINGIFY_TOKEN(token) #token
#define NEURITE_STRINGIFY(macro) NEURITE_STRINGIFY_TOKEN(macro)
#define NEURITE_GUARD_SYMBOL "neurite_needs_the_same_SIMD_flags_in_all_files_that_share_" NEURITE_STRINGIFY(Eigen)
#ifdef EIGEN_VECTORIZE_FMA
#define NEURITE_FMA_TAG "FMA"
#else
#define NEURITE_FMA_TAG "NoFMA"
#endif

namespace Eigen::neurite_link_guard {

[[gnu::used, gnu::noinline,
  gnu::abi_tag(NEURITE_SIMD_NAME, NEURITE_FMA_TAG, "Align" NEURITE_STRINGIFY(EIGEN_MAX_ALIGN_BYTES))]] inline void
define_guard_symbol() {
  asm(".globl " NEURITE_GUARD_SYMBOL "\n.hidden " NEURITE_GUARD_SYMBOL "\n" NEURITE_GUARD_SYMBOL ":");
}

}  // namespace Eigen::neurite_link_guard
#endif
