// Parallel loops. A task's result never depends on the thread that runs it, so neither does it on the thread count.
#pragma once

#include <algorithm>
#include <exception>
#include <optional>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

#include "neurite/core/platform.hpp"
#include "neurite/core/types.hpp"
#include "neurite/detail/core/storage.hpp"

namespace neurite::inline NEURITE_ABI::detail {

#ifdef _OPENMP
/// fork() copies libgomp's record of its thread pool but not the threads, so the child's next parallel region would
/// deadlock. The pool is therefore released before every fork; parent and child each start a new one on demand.
inline const int fork_handler_status =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

/// Test instrumentation. While the calling thread has a probe, loops of any size run in parallel.
struct ThreadingProbe {
  int max_thread_count = 1;  // the most threads that have run tasks of one loop
};
inline thread_local ThreadingProbe* threading_probe = nullptr;

/// Returns the thread count for a loop, such that each thread has enough work to amortize its wake-up.
inline int choose_thread_count(Index task_count, Index multiply_adds_per_task) {
  constexpr double min_multiply_adds_per_thread = 1e6;  // tens of microseconds, the cost of waking a thread
  if (threading_probe != nullptr) return static_cast<int>(std::clamp<Index>(task_count, 1, max_threads()));
  const auto task_limit = static_cast<double>(task_count);
  const double work_limit = task_limit * static_cast<double>(multiply_adds_per_task) / min_multiply_adds_per_thread;
  return static_cast<int>(std::max(1.0, std::min({work_limit, task_limit, 1.0 * max_threads()})));
}

/// The loop of parallel_for. The body's type is erased, so that a program compiles the loop, and each body, once.
NEURITE_OUTLINE inline void run_tasks(Index task_count, [[maybe_unused]] int thread_count, const void* body,
                                      void (*invoke_body)(const void*, Index, int)) {
#ifdef _OPENMP
  if (thread_count > 1 && task_count > 1) {
    constexpr Index chunks_per_thread = 16;
    const Index chunk_size = std::max<Index>(1, task_count / (chunks_per_thread * thread_count));
    std::exception_ptr first_exception;
    Index first_failed_task = task_count;
#pragma omp parallel num_threads(thread_count)
    {
      if (threading_probe != nullptr) {  // null on the worker threads
        const auto active_count = static_cast<int>(std::min<Index>(task_count, omp_get_num_threads()));
        threading_probe->max_thread_count = std::max(threading_probe->max_thread_count, active_count);
      }
      bool has_failed = false;
#pragma omp for schedule(static, chunk_size) nowait
      for (Index task = 0; task < task_count; ++task) {
        try {
          if (!has_failed) invoke_body(body, task, omp_get_thread_num());
        } catch (...) {
          has_failed = true;
#pragma omp critical(neurite_error)
          if (task < first_failed_task) {
            first_failed_task = task;
            first_exception = std::current_exception();
          }
        }
      }
    }
    if (first_exception) std::rethrow_exception(first_exception);
    return;
  }
#endif
  for (Index task = 0; task < task_count; ++task) invoke_body(body, task, 0);
}

/// Calls body(task, thread_index) for every task, with thread_index < thread_count. The schedule is static, which
/// keeps a task's data in one core's cache across calls. Rethrows the exception of the lowest task that threw.
template <class Body>
void parallel_for(Index task_count, int thread_count, const Body& body) {
  run_tasks(task_count, thread_count, &body, [](const void* erased_body, Index task, int thread_index) {
    (*static_cast<const Body*>(erased_body))(task, thread_index);
  });
}

/// Divides the rows into blocks and calls body(first_row, row_count, workspace) for each, in parallel. Each thread
/// calls `make_workspace` once, before its first block.
template <class MakeWorkspace, class Body>
void for_each_block(Index row_count, Index rows_per_block, Index multiply_adds_per_row,
                    const MakeWorkspace& make_workspace, const Body& body) {
  const Index block_count = ceil_div(row_count, rows_per_block);
  const int thread_count = choose_thread_count(block_count, rows_per_block * multiply_adds_per_row);
  struct alignas(cache_line_bytes) ThreadWorkspace {  // aligned to prevent false sharing
    std::optional<decltype(make_workspace())> workspace;
  };
  ThreadWorkspace calling_thread;
  std::vector<ThreadWorkspace> worker_threads(thread_count - 1);
  parallel_for(block_count, thread_count, [&](Index block, int thread_index) {
    const Index first_row = block * rows_per_block;
    auto& workspace = thread_index == 0 ? calling_thread.workspace : worker_threads[thread_index - 1].workspace;
    if (!workspace) workspace.emplace(make_workspace());
    body(first_row, std::min(rows_per_block, row_count - first_row), *workspace);
  });
}

}  // namespace neurite::inline NEURITE_ABI::detail
