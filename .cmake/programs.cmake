# What the tests, examples and benchmarks are built with.
if(NOT NEURITE_IO)
  message(FATAL_ERROR "The tests, examples and benchmarks need NEURITE_IO=ON")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # as fast, and quicker to compile
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are no modules, and scanning makes GCC ignore precompiled headers
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(neurite_program_options INTERFACE)
set(variant $<IF:$<BOOL:${NEURITE_NATIVE}>,native,neurite>)
target_link_libraries(neurite_program_options INTERFACE neurite::io
                      $<IF:$<BOOL:${NEURITE_HEADER_ONLY}>,neurite::,neurite_compiled_>${variant})
set(warning_flags -Wall -Wextra -Wpedantic -Wshadow -Wfloat-conversion -Wold-style-cast)
target_compile_options(neurite_compiled_neurite PRIVATE ${warning_flags})
target_compile_options(neurite_compiled_native PRIVATE ${warning_flags})
target_compile_options(neurite_program_options INTERFACE ${warning_flags})
