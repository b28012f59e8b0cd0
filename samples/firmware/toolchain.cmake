# GCC for a Cortex-M. Choose the core with -DCORE=... and its float ABI with -DFLOAT_ABI=...
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CORE cortex-m4 CACHE STRING "GCC's -mcpu")
set(FLOAT_ABI hard CACHE STRING "GCC's -mfloat-abi")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CORE FLOAT_ABI)
set(CMAKE_C_FLAGS_INIT
  "-mcpu=${CORE} -mthumb -mfloat-abi=${FLOAT_ABI} -Os -ffunction-sections -fdata-sections")
