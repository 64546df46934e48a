# A user's project: it fetches neurite from NEURITE_URL if that is set, and otherwise finds the installed package.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(NEURITE_URL)
  include(FetchContent)
  FetchContent_Declare(neurite GIT_REPOSITORY ${NEURITE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(neurite)
else()
  find_package(neurite 0.1 REQUIRED COMPONENTS io)
endif()

add_executable(header-only consumer.cpp)
target_link_libraries(header-only PRIVATE neurite::native $<TARGET_NAME_IF_EXISTS:neurite::io>)

# The two routes cover the two variants of the compiled library: with neurite::native, and without flags.
add_executable(compiled consumer.cpp)
target_link_libraries(compiled PRIVATE neurite::compiled)
if(NEURITE_URL)
  target_link_libraries(compiled PRIVATE neurite::native)
endif()
