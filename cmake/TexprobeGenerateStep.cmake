# The build step of texprobe_generate: runs `program`, and lists in `state` the files that the result depends on.
cmake_minimum_required(VERSION 3.24)
include("${state}/settings.cmake")

execute_process(COMMAND "${program}" generate ${options} RESULT_VARIABLE status ERROR_VARIABLE report
                ECHO_ERROR_VARIABLE)
if(NOT status EQUAL 0 OR NOT report MATCHES " wrappers from CUDA [0-9.]+ in ([^\n]*)\\.\n")
  message(FATAL_ERROR "texprobe generate failed. Its reason is above.")
endif()
set(toolkit "${CMAKE_MATCH_1}")
if(report MATCHES "texprobe: wrote " OR NOT EXISTS "${state}/changed.h")
  # All the byproducts: if one is as it was, Ninja 1.12 and later date the step by its start. The folders that it
  # wrote to would then look newer, and it would run again.
  file(TOUCH "${state}/changed.h" "${out}/catalog.json" "${out}/include/texprobe/device.h")
endif()

# The folders count too: a package manager gives a new header its old date, and only the folder shows it.
file(GLOB folders "${toolkit}/include" "${toolkit}/targets/*/include" "${toolkit}/cuda_*/include")
set(inputs ${folders})
foreach(folder IN LISTS folders)
  file(GLOB headers "${folder}/*.h" "${folder}/*.hpp" "${folder}/crt/*")
  list(APPEND inputs ${headers})
endforeach()
file(GLOB_RECURSE files LIST_DIRECTORIES true "${own_probes}/*")
list(APPEND inputs ${files})
# The output's own folders show that a header was deleted.
file(GLOB_RECURSE written LIST_DIRECTORIES true "${out}/include/*")
list(FILTER written EXCLUDE REGEX "\\.h(pp)?$")
list(APPEND inputs ${written})

# A probe has no include path of its own, so it reaches its headers by their place beside the including file.
set(unread ${probes})
while(unread)
  list(POP_FRONT unread file)
  if(file IN_LIST inputs OR NOT EXISTS "${file}")
    continue()
  endif()
  list(APPEND inputs "${file}")
  cmake_path(GET file PARENT_PATH folder)
  file(READ "${file}" text)
  string(REGEX MATCHALL "#[ \t]*include[ \t]*\"[^\"\n]+" directives "${text}")
  foreach(directive IN LISTS directives)
    string(REGEX REPLACE "^.*\"" "" header "${directive}")
    cmake_path(ABSOLUTE_PATH header BASE_DIRECTORY "${folder}" NORMALIZE)
    list(APPEND unread "${header}")
  endforeach()
endwhile()

set(rule "")
foreach(file "${state}/stamp" ${inputs})
  string(REGEX REPLACE "([ #])" "\\\\\\1" word "${file}")
  string(REPLACE "$" "$$" word "${word}")
  if(NOT rule)
    set(rule "${word}:")
  elseif(EXISTS "${file}") # a dangling link would never be up to date
    string(APPEND rule " \\\n  ${word}")
  endif()
endforeach()
file(WRITE "${state}/stamp.d" "${rule}\n")
# For Make, CMake adds each new list to those before it, so a file that is gone would be missed in every build.
file(REMOVE "${earlier_lists}")
file(TOUCH "${state}/stamp")
