find_program(FENCELINE_EXECUTABLE fenceline HINTS "${PROJECT_SOURCE_DIR}/node_modules/.bin" REQUIRED)

# fenceline_add_shaders(<target> SOURCES <file>... [OPTIONS <option>...])
#
# Checks each source and compiles it to optimised SPIR-V: dir/a.comp becomes dir/a.comp.spv in the binary directory.
# SOURCES are relative to the current source directory. OPTIONS go to both `fenceline check` and `fenceline opt`.
function(fenceline_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    set(input "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${source}.spv")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${FENCELINE_EXECUTABLE}" check "${input}" --quiet ${arg_OPTIONS}
      COMMAND "${FENCELINE_EXECUTABLE}" opt "${input}" -o "${output}" --depfile "${output}.d" --quiet ${arg_OPTIONS}
      DEPENDS "${input}"
      DEPFILE "${output}.d"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Checking and compiling ${source}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()
