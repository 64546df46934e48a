// The third-party headers that nearly every unit of the compiled library parses. CMake precompiles this file.
#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "neurite/detail/core/config.hpp"
