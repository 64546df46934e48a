# protozero installs no CMake package, so its headers are looked for.
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp)
if(PROTOZERO_INCLUDE_DIR AND NOT TARGET protozero::protozero)
  add_library(protozero::protozero INTERFACE IMPORTED GLOBAL)
  target_include_directories(protozero::protozero INTERFACE ${PROTOZERO_INCLUDE_DIR})
endif()
