# Defines neurite::compiled: the *_impl.hpp headers under neurite_include_directory as a static library, which is built
# only if a target links it. The installed package includes this file too, so the consumer's compiler and flags apply.
if(TARGET neurite::compiled)
  return()
endif()

block(SCOPE_FOR POLICIES VARIABLES)
  cmake_policy(VERSION 4.4)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${neurite_include_directory}
       ${neurite_include_directory}/neurite/detail/*/*_impl.hpp)
  if(NOT TARGET neurite::io)
    list(FILTER headers EXCLUDE REGEX "/(csv|graph|serialization)/")
  endif()
  set(sources "")
  foreach(header IN LISTS headers)
    string(REGEX MATCH "neurite/detail/(.*)/(.*)_impl.hpp" header ${header})
    set(subject ${CMAKE_MATCH_1})
    set(source ${CMAKE_CURRENT_BINARY_DIR}/neurite/${subject}_${CMAKE_MATCH_2}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
    list(APPEND sources ${source})
    # The headers of a subject instantiate the same templates, so up to 8 share a unit. More would need too much memory.
    list(LENGTH sources_of_${subject} position)
    list(APPEND sources_of_${subject} ${source})
    math(EXPR batch "${position} / 8")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${subject}_${batch})
  endforeach()

  # The library's SIMD flags must equal its consumer's, so there is one variant for each flag target.
  foreach(variant IN ITEMS neurite native)
    set(library neurite_compiled_${variant})
    add_library(${library} STATIC EXCLUDE_FROM_ALL ${sources})
    target_compile_definitions(${library} PUBLIC NEURITE_COMPILED)
    target_compile_options(${library} PRIVATE $<$<CONFIG:>:-O2>)
    target_link_libraries(${library} PUBLIC neurite::${variant} PRIVATE $<TARGET_NAME_IF_EXISTS:neurite::io>)
    target_precompile_headers(${library} PRIVATE <neurite/detail/core/precompiled.hpp>)
    set_target_properties(${library} PROPERTIES CXX_SCAN_FOR_MODULES OFF UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endforeach()

  add_library(neurite::compiled INTERFACE IMPORTED GLOBAL)
  target_link_libraries(neurite::compiled INTERFACE
                        neurite_compiled_$<IF:$<IN_LIST:neurite::native,$<TARGET_PROPERTY:LINK_LIBRARIES>>,native,neurite>)
endblock()
