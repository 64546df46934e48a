include(FetchContent)

# Gives `target` a header-only package: the target that exists already, else the installed package, else the headers
# of a pinned tag. Fetched headers stay behind BUILD_INTERFACE, because install(EXPORT) cannot name them.
macro(neurite_link_headers target package imported repository tag include_subdirectory)
  if(NOT TARGET ${imported})
    find_package(${package} QUIET NO_MODULE)
  endif()
  if(TARGET ${imported})
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:${imported}>)
  else()
    message(STATUS "${package} is not installed; fetching ${tag}")
    string(TOLOWER ${package} neurite_fetched)
    FetchContent_Declare(${neurite_fetched} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW TRUE
                         SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${neurite_fetched})
    target_include_directories(${target} SYSTEM INTERFACE
                               $<BUILD_INTERFACE:${${neurite_fetched}_SOURCE_DIR}/${include_subdirectory}>)
  endif()
  target_link_libraries(${target} INTERFACE $<INSTALL_INTERFACE:${imported}>)
endmacro()

# For packages that have to be built: the installed one, else a pinned tag.
macro(neurite_find_or_build package repository tag)
  FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW TRUE FIND_PACKAGE_ARGS)
  FetchContent_MakeAvailable(${package})
endmacro()
