# tfcc_add_model(NAME MODEL path [CONFIG path] [DEPENDS file...] [OPTIONS option...])
#
# Adds NAME, a static library of the compiled model, whose users include "NAME.h". The code is for
# the C compiler's target unless OPTIONS say otherwise. Where neither names a CPU, the model chooses
# among several at run time. Relative paths start at the current source folder. TFCC_EXECUTABLE,
# where it is set, names the tfcc to run. tfcc itself lists the files that it reads, so DEPENDS is
# only for those that the build makes first.

# The functions keep these policies, whatever the version that their caller asks for.
cmake_policy(VERSION 3.21)

function(tfcc_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODEL;CONFIG" "DEPENDS;OPTIONS")
  if(NOT DEFINED arg_MODEL OR DEFINED arg_UNPARSED_ARGUMENTS OR "CONFIG" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: tfcc_add_model(NAME MODEL path [CONFIG path] [DEPENDS file...] [OPTIONS option...])")
  endif()

  get_filename_component(model "${arg_MODEL}" ABSOLUTE)
  set(inputs "${model}")
  set(options "")
  if(DEFINED arg_CONFIG)
    get_filename_component(config "${arg_CONFIG}" ABSOLUTE)
    list(APPEND options --config "${config}")
    list(APPEND inputs "${config}")
  endif()
  # CMake cannot spell these characters in a rule. The depfile still names such a file.
  list(FILTER inputs EXCLUDE REGEX "[|]")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    list(FILTER inputs EXCLUDE REGEX "/.*[:\t]")
  endif()
  set(suffix o)
  if(";${arg_OPTIONS}" MATCHES ".*;--emit[;=]([a-z]+)" AND CMAKE_MATCH_1 STREQUAL "c")
    set(suffix c)
  elseif(NOT ";${arg_OPTIONS}" MATCHES ";--target[;=]|;--cpu[;=](cortex-m|sifive-e|generic-rv32)")
    _tfcc_compiler_target(machine features is_cpu_open ${name})
    list(APPEND options ${machine})
    if(features AND NOT ";${arg_OPTIONS}" MATCHES ";--cpu[;=]")
      list(APPEND options --features ${features})
    endif()
    if(is_cpu_open AND NOT _tfcc_is_for_one_board AND NOT ";${arg_OPTIONS}" MATCHES ";--(cpu|features)[;=]")
      list(APPEND options --cpu auto)
    endif()
  endif()

  if(NOT CMAKE_C_COMPILER_LOADED AND (suffix STREQUAL "c" OR (CMAKE_CROSSCOMPILING AND
                                      ";${arg_OPTIONS}" MATCHES ";--(threads|blis)")))
    message(FATAL_ERROR "tfcc_add_model(${name}) has C to compile: add C to project()'s languages.")
  endif()

  _tfcc_program(tfcc)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/tfcc_models/${name}")
  set(object "${folder}/${name}.${suffix}")
  set(forget_inputs "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # These add each depfile to the last, so an input that is gone would compile in every build.
    set(forget_inputs COMMAND ${CMAKE_COMMAND} -E rm -f
                      "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/compiler_depend.internal")
  endif()
  add_custom_command(
    OUTPUT "${object}" "${folder}/${name}.h"
    COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
    COMMAND "${tfcc}" "${model}" --quiet ${options} ${arg_OPTIONS} -o "${object}"
            --depfile "${folder}/${name}.d"
    ${forget_inputs}
    DEPENDS "${tfcc}" ${inputs} ${arg_DEPENDS}
    DEPFILE "${folder}/${name}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the model ${name}"
    VERBATIM)

  _tfcc_language(language)
  add_library(${name} STATIC "${object}" "${folder}/${name}.h")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
  if(UNIX) # as an object is
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  if(";${arg_OPTIONS}" MATCHES ";--threads[;=]")
    target_link_libraries(${name} PUBLIC tfcc::runtime)
  endif()
  if("--blis" IN_LIST arg_OPTIONS)
    if(NOT TARGET tfcc::blis)
      message(FATAL_ERROR "tfcc_add_model(${name}) has --blis, but BLIS was not found. Install it "
                          "(Debian's libblis-serial-dev) for the target, and build tfcc again.")
    endif()
    target_link_libraries(${name} INTERFACE tfcc::blis)
  endif()
  if(NOT WIN32)
    target_link_libraries(${name} INTERFACE m)
  endif()
endfunction()

# A tfcc that runs on the build machine: a target or a path.
function(_tfcc_program result)
  set(program tfcc)
  if(TFCC_EXECUTABLE)
    set(program "${TFCC_EXECUTABLE}")
  elseif(TARGET tfcc::tfcc)
    set(${result} tfcc::tfcc PARENT_SCOPE)
    return()
  endif()
  find_program(_tfcc_path NAMES "${program}" NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  if(NOT _tfcc_path)
    message(FATAL_ERROR "This build needs a tfcc that runs here, and '${program}' was not found. "
                        "Set TFCC_EXECUTABLE to the path of one.")
  endif()
  set(${result} "${_tfcc_path}" PARENT_SCOPE)
endfunction()

function(_tfcc_language result)
  if(CMAKE_C_COMPILER_LOADED)
    set(${result} C PARENT_SCOPE)
  else()
    set(${result} CXX PARENT_SCOPE)
  endif()
endfunction()

# Asks the compiler, under the project's flags, for the options that name its machine, and for the
# features that it may use. Also says whether the flags leave the CPU to be chosen at run time.
# Stops where they leave a microcontroller's core or the float ABI open.
function(_tfcc_compiler_target machine_result features_result is_cpu_open_result name)
  _tfcc_language(language)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags NATIVE_COMMAND
    "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}")
  # Of add_compile_options, only the flags that describe the machine can be used alone.
  get_directory_property(added COMPILE_OPTIONS)
  string(GENEX_STRIP "${added};${_tfcc_board_flags}" added)
  string(REGEX REPLACE "SHELL:| " ";" added "${added}")
  list(FILTER added INCLUDE REGEX "^(-m|--target=)")
  list(REMOVE_ITEM added -mllvm)
  list(APPEND flags ${added})
  if(CMAKE_${language}_COMPILER_TARGET AND CMAKE_${language}_COMPILER_ID MATCHES "Clang")
    list(APPEND flags --target=${CMAKE_${language}_COMPILER_TARGET})
  endif()
  foreach(architecture IN LISTS CMAKE_OSX_ARCHITECTURES)
    list(APPEND flags -arch ${architecture})
  endforeach()
  set(compiler "${CMAKE_${language}_COMPILER}" ${flags})
  set(empty "${CMAKE_CURRENT_BINARY_DIR}/tfcc_models/empty.c")
  file(WRITE "${empty}" "")
  execute_process(COMMAND ${compiler} -dumpmachine OUTPUT_VARIABLE triple
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND ${compiler} -dM -E "${empty}" OUTPUT_VARIABLE macros ERROR_QUIET)

  if(macros MATCHES "define __i386__ ") # GCC's triple ignores -m32
    string(REGEX REPLACE "^x86_64" "i686" triple "${triple}")
  endif()
  set(machine --target ${triple})
  set(features "")
  if(macros MATCHES "define __arm__ " AND ";${flags}" MATCHES ".*;-mcpu=(cortex-m[0-9a-z]+)")
    _tfcc_cortex_m(machine features ${CMAKE_MATCH_1} "${macros}")
  elseif(NOT triple MATCHES "linux" AND macros MATCHES "define __riscv_xlen ([0-9]+)")
    _tfcc_bare_riscv(machine features ${CMAKE_MATCH_1} "${macros}")
  elseif(NOT macros OR NOT triple MATCHES "^(x86_64|i[3-6]86|aarch64|arm64)-|^arm.*linux.*hf$|^riscv64.*linux")
    message(FATAL_ERROR "tfcc_add_model(${name}) cannot tell the target from the compiler's "
                        "'${triple}'. Name it, as in OPTIONS --target TRIPLE --cpu CPU.")
  endif()

  foreach(feature IN ITEMS sse3 ssse3 sse4.1 sse4.2 avx avx2 fma f16c bmi bmi2
                           avx512f avx512bw avx512dq avx512vl avx512vnni avxvnni avx512bf16)
    string(MAKE_C_IDENTIFIER "__${feature}__" macro)
    string(TOUPPER ${macro} macro)
    if(macros MATCHES "define ${macro} ")
      list(APPEND features +${feature})
    endif()
  endforeach()
  if(macros MATCHES "define __ARM_FEATURE_DOTPROD ")
    list(APPEND features +dotprod)
  endif()
  if(macros MATCHES "define __aarch64__ " AND macros MATCHES "define __ARM_FEATURE_MATMUL_INT8 ")
    list(APPEND features +i8mm)
  endif()
  if(macros MATCHES "define __aarch64__ " AND macros MATCHES "define __ARM_FEATURE_BF16_VECTOR_ARITHMETIC ")
    list(APPEND features +bf16)
  endif()
  if(macros MATCHES "define __arm__ " AND macros MATCHES "define __ARM_NEON ")
    list(APPEND features +neon)
  endif()
  set(${is_cpu_open_result} OFF PARENT_SCOPE)
  if(machine STREQUAL "--target;${triple}" AND
     NOT ";${flags}" MATCHES ";-m(arch=|cpu=|no-(s+e|avx|fma|f16c)|general-regs-only)")
    set(${is_cpu_open_result} ON PARENT_SCOPE)
  endif()
  list(JOIN features "," features)
  set(${machine_result} ${machine} PARENT_SCOPE)
  set(${features_result} "${features}" PARENT_SCOPE)
endfunction()

# These two read a microcontroller's options from the compiler's predefined macros.
function(_tfcc_cortex_m machine_result features_result cpu macros)
  set(machine --cpu ${cpu} --float-abi soft)
  if(macros MATCHES "define __ARM_PCS_VFP ")
    set(machine --cpu ${cpu} --float-abi hard)
  elseif(macros MATCHES "define __ARM_FP ")
    set(machine --cpu ${cpu} --float-abi softfp)
  endif()
  if(macros MATCHES "define __ARM_FP (12|14|0x[cCeE])")
    list(APPEND machine --fpu fpv5-d16)
  endif()
  set(features "")
  if(NOT macros MATCHES "define __ARM_FEATURE_MVE ")
    set(features -mve)
  elseif(NOT macros MATCHES "define __ARM_FEATURE_MVE 3")
    set(features -mve.fp)
  endif()
  if(macros MATCHES "define __ARM_FEATURE_DSP ")
    list(APPEND features +dsp)
  else()
    list(APPEND features -dsp)
  endif()
  set(${machine_result} ${machine} PARENT_SCOPE)
  set(${features_result} ${features} PARENT_SCOPE)
endfunction()

function(_tfcc_bare_riscv machine_result features_result bits macros)
  set(machine --target riscv${bits}-none-elf --cpu generic-rv${bits})
  if(macros MATCHES "define __riscv_float_abi_soft " AND macros MATCHES "define __riscv_flen ")
    list(APPEND machine --float-abi softfp)
  endif()
  set(features "")
  foreach(extension IN ITEMS e m a f d c)
    if(macros MATCHES "define __riscv_${extension} ")
      list(APPEND features +${extension})
    endif()
  endforeach()
  set(${machine_result} ${machine} PARENT_SCOPE)
  set(${features_result} ${features} PARENT_SCOPE)
endfunction()
