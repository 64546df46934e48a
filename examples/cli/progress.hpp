// A progress bar on a terminal, and Ctrl-C as a request to stop.
#pragma once

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <print>
#include <string>

#include <neurite/optim/training_report.hpp>

namespace cli {

inline volatile std::sig_atomic_t interrupted = 0;

/// During its lifetime, a first Ctrl-C only sets `interrupted`, and a second ends the program.
class InterruptGuard {
 public:
  InterruptGuard() {
    if (interrupted != 0) return;
    std::signal(SIGINT, [](int /*signal*/) {
      interrupted = 1;
      std::signal(SIGINT, SIG_DFL);
    });
  }
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() { std::signal(SIGINT, SIG_DFL); }
};

/// Its callback stops training once `interrupted` is set.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (is_drawn_) std::fputs("\r\x1B[K", stderr);
  }

  neurite::ProgressCallback make_callback() {
    return [this](const neurite::Progress& progress) {
      const auto now = std::chrono::steady_clock::now();
      if (is_terminal_ && now >= next_redraw_time_) {
        constexpr neurite::Index width = 30;
        const std::string filled_part(width * progress.epoch / progress.epoch_limit, '#');
        std::print(stderr, "\r{} [{:30}] {}/{}, loss {:.4g}\x1B[K", label_, filled_part, progress.epoch,
                   progress.epoch_limit, progress.validation_loss.value_or(progress.training_loss));
        next_redraw_time_ = now + std::chrono::milliseconds(100);
        is_drawn_ = true;
      }
      return interrupted == 0;
    };
  }

 private:
  std::string label_;
  bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool is_drawn_ = false;
  std::chrono::steady_clock::time_point next_redraw_time_;
};

}  // namespace cli
